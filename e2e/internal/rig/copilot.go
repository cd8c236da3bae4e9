//go:build e2e

package rig

import "path/filepath"

// Copilot is GitHub Copilot CLI. Its shell and edit tools are allowed; MCP tools
// are not. It loads a project's hooks and servers. With COPILOT_MODEL set to
// "gpt-5.3-codex" it edits through patches. The prompt "/compact" compacts.
var Copilot Client = copilot{}

type copilot struct{}

func (copilot) Program() Program {
	return Program{Name: "copilot", Runtime: "copilot", Glob: "@github/copilot-*/copilot"}
}

func (copilot) Protocol() Protocol { return chatAPI{} }

func (copilot) Command(_ *World, s Session, url string) (args, env []string) {
	args = []string{"-p", s.Prompt, "--allow-tool=shell", "--allow-tool=write"}
	if s.Resume {
		args = append(args, "--continue")
	}
	return append(args, s.Args...), []string{
		"COPILOT_OFFLINE=true", "COPILOT_PROVIDER_BASE_URL=" + url + "/v1", "COPILOT_PROVIDER_API_KEY=made-up", "COPILOT_MODEL=scripted",
		"GITHUB_COPILOT_PROMPT_MODE_REPO_HOOKS=true", "GITHUB_COPILOT_PROMPT_MODE_WORKSPACE_MCP=true",
		// The client unpacks 235 MB of itself there, so the worlds share one.
		"XDG_CACHE_HOME=" + filepath.Join(base, "copilot-cache"),
	}
}

func (copilot) Calls(s Step, r Request) []ToolCall {
	if patch := patchFor(s); patch != "" && r.Offers("apply_patch") {
		return []ToolCall{{Name: "apply_patch", Text: patch}}
	}
	switch s.Kind {
	case KindShell:
		return one("bash", Args{"command": s.Text, "description": "Run it", "initial_wait": 60})
	case KindRead:
		return one("view", Args{"path": s.Path})
	case KindWrite:
		return one("create", Args{"path": s.Path, "file_text": s.Text})
	case KindEdit:
		return one("edit", Args{"path": s.Path, "old_str": s.Old, "new_str": s.Text})
	case KindMCP:
		return one(s.Server+"-"+s.Tool, s.Args)
	case KindSubagent:
		return one("task", Args{"agent_type": "general-purpose", "name": "helper", "description": "Help out", "prompt": s.Text})
	}
	return nil
}

// patchFor renders a step that changes a file as a patch, and any other as "".
func patchFor(s Step) string {
	switch s.Kind {
	case KindWrite:
		return "*** Begin Patch\n*** Add File: " + s.Path + "\n" + prefixLines("+", s.Text) + "*** End Patch\n"
	case KindEdit:
		return "*** Begin Patch\n*** Update File: " + s.Path + "\n@@\n" + hunk(s) + "*** End Patch\n"
	}
	return ""
}
