package claude

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/ao/ao/adapters/internal/kit"
	"github.com/ao/ao/contract"
)

const dirVariable = "CLAUDE_CONFIG_DIR"

func (adapter) Client(host contract.Host) contract.Client {
	return contract.Client{Commands: []string{"claude"}, Dir: host.Dir(dirVariable, ".claude"), DirVariable: dirVariable}
}

func (a adapter) settingsFile(t contract.Target, scope contract.Scope) string {
	switch scope {
	case contract.ScopeProject:
		return filepath.Join(t.Project, ".claude", "settings.json")
	case contract.ScopeLocal:
		return filepath.Join(t.Project, ".claude", "settings.local.json")
	default:
		return filepath.Join(a.Client(t.Host).Dir, "settings.json")
	}
}

func (a adapter) Layout(t contract.Target) ([]contract.Entry, error) {
	dir, settings := a.Client(t.Host).Dir, a.settingsFile(t, t.Scope)
	// mcpServers in settings.json is ignored (2.1.358).
	state := filepath.Join(t.Dir(dirVariable), ".claude.json")
	server := kit.ServerEntry(state, contract.JSON, mcpServer(t), "mcpServers")
	rules := kit.RulesEntries(t, filepath.Join(dir, "CLAUDE.md"))
	skills := filepath.Join(dir, "skills")
	// AGENTS.md is loaded only while the project has no CLAUDE.md or CLAUDE.local.md (2.1.358).
	own, nested, agents := filepath.Join(t.Project, "CLAUDE.md"), filepath.Join(t.Project, ".claude", "CLAUDE.md"), filepath.Join(t.Project, "AGENTS.md")
	switch t.Scope {
	case contract.ScopeProject:
		server.File = filepath.Join(t.Project, ".mcp.json")
		skills = filepath.Join(t.Project, ".claude", "skills")
		rules = kit.RulesEntries(t, own, own, nested, agents)
	case contract.ScopeLocal:
		server = kit.ServerEntry(state, contract.JSON, mcpServer(t), "projects", filepath.ToSlash(t.Project), "mcpServers")
		if t.Files.Bytes(agents) != nil && t.Files.Bytes(own) == nil && t.Files.Bytes(nested) == nil {
			t.Rules = "@AGENTS.md\n\n" + t.Rules
		}
		rules = kit.RulesEntries(t, filepath.Join(t.Project, "CLAUDE.local.md"))
	}
	permission := contract.Entry{
		Part: contract.PartMCP, Kind: contract.KindElement, File: settings, Format: contract.JSON,
		Path: []string{"permissions", "allow"}, Value: kit.JSON("mcp__" + kit.ServerName),
		Purpose: "permission to call ao's tools unasked (mcp__ao)",
	}
	return slices.Concat(a.hookEntries(t, settings), []contract.Entry{server, permission}, rules, []contract.Entry{kit.SkillEntry(t, skills)}), nil
}

// Hook commands run in a POSIX shell on every system: Git Bash on Windows.
func (a adapter) hookEntries(t contract.Target, file string) []contract.Entry {
	return kit.HookEntries(a, t, file, contract.JSON, func(event contract.Event) kit.HookGroup {
		return kit.Group(t.Program.Hook(contract.POSIX, a.Info().Name, event), kit.TimeoutSeconds(event))
	})
}

func mcpServer(t contract.Target) kit.Server {
	server := kit.StdioServer(t)
	server.Type = "stdio"
	return server
}

func (a adapter) Inspect(_ context.Context, t contract.Target) []contract.Finding {
	var findings []contract.Finding
	// The most specific scope that has the setting decides.
	for _, scope := range []contract.Scope{contract.ScopeLocal, contract.ScopeProject, contract.ScopeUser} {
		var disabled bool
		if file := a.settingsFile(t, scope); t.Files.Decode(file, contract.JSON, &disabled, "disableAllHooks") {
			if disabled {
				findings = append(findings, contract.Finding{State: contract.Inactive, Text: file + " sets disableAllHooks: remove that to let hooks run"})
			}
			break
		}
	}
	var plugins map[string]bool
	t.Files.Decode(a.settingsFile(t, contract.ScopeUser), contract.JSON, &plugins, "enabledPlugins")
	if plugins[kit.PluginID] {
		findings = append(findings, kit.PluginToo())
	}
	if file := a.settingsFile(t, t.Scope); !preToolUseWellFormed(t.Files, file) {
		findings = append(findings, contract.Finding{State: contract.Inactive, Text: fmt.Sprintf(
			`Claude Code ignores all of %s because an entry under PreToolUse is malformed: each needs a "hooks" list, with "command" a string and "timeout" a number`, file)})
	}
	return findings
}

// A malformed entry costs only itself under other events, but the whole file under PreToolUse (2.1.358).
func preToolUseWellFormed(files contract.Files, file string) bool {
	type group struct {
		Hooks []struct {
			Command string
			Timeout float64
		}
	}
	var present any
	var groups []group
	if !files.Decode(file, contract.JSON, &present, "hooks", "PreToolUse") {
		return true
	}
	return files.Decode(file, contract.JSON, &groups, "hooks", "PreToolUse") &&
		!slices.ContainsFunc(groups, func(g group) bool { return g.Hooks == nil })
}

func (a adapter) Plugin(t contract.Target, release string) contract.Plugin {
	type listing struct {
		Name        string `json:"name"`
		Source      string `json:"source"`
		Description string `json:"description"`
	}
	files := kit.PluginFiles(t, ".claude-plugin", release, a.hookEntries(t, ""), mcpServer(t))
	files[".claude-plugin/marketplace.json"] = kit.Indented(struct {
		Name        string    `json:"name"`
		Description string    `json:"description"`
		Owner       kit.Named `json:"owner"`
		Plugins     []listing `json:"plugins"`
	}{kit.Marketplace, kit.Description, kit.Named{Name: kit.PluginName}, []listing{{kit.PluginName, "./" + kit.PluginDir, kit.Description}}})
	return contract.Plugin{Files: files, Install: []string{
		"claude plugin marketplace add ./",
		"claude plugin install " + kit.PluginID,
	}}
}
