package codex

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/ao/ao/adapters/internal/kit"
	"github.com/ao/ao/contract"
)

func (a adapter) Inspect(ctx context.Context, t contract.Target) []contract.Finding {
	at := a.places(t)
	if !t.Version.AtLeast(firstHooks) {
		return []contract.Finding{{Text: fmt.Sprintf(
			"Codex %s has no hooks, so the agent is told to run `ao codex start`; `ao codex run -- ARGS` does not depend on its obeying", t.Version)}}
	}
	if cause := whyDropped(t, at.hooks); cause != "" {
		return inactive("Codex ignores all of %s because of %s", at.hooks, cause)
	}
	for _, name := range []string{"hooks", "codex_hooks"} {
		needed := name == "codex_hooks" && !t.Version.AtLeast(stableHooks)
		on := !needed
		t.Files.Decode(at.userConfig, contract.TOML, &on, "features", name)
		if !on && (name == "codex_hooks" || t.Version.AtLeast(firstTrust)) {
			return inactive("hooks are switched off: set %s = true under [features] in %s", name, at.userConfig)
		}
	}
	if !t.Version.AtLeast(firstTrust) {
		return nil
	}
	findings := a.trustFindings(ctx, t)
	var plugin bool
	if t.Files.Decode(at.userConfig, contract.TOML, &plugin, "plugins", kit.PluginID, "enabled"); plugin {
		findings = append(findings, kit.PluginToo())
	}
	if t.Scope == contract.ScopeProject && !projectTrusted(t, at.userConfig) {
		findings = append(findings, contract.Finding{State: contract.AwaitingTrust, Text: fmt.Sprintf(
			"Codex reads a project's hooks only once it trusts the project: start codex in %s and say so", t.Project)})
	}
	return findings
}

func inactive(format string, args ...any) []contract.Finding {
	return []contract.Finding{{State: contract.Inactive, Text: fmt.Sprintf(format, args...)}}
}

func projectTrusted(t contract.Target, config string) bool {
	var level string
	t.Files.Decode(config, contract.TOML, &level, "projects", resolved(t.Project), "trust_level")
	t.Files.Decode(config, contract.TOML, &level, "projects", t.Project, "trust_level")
	return level == "trusted"
}

// whyDropped names what makes Codex pass over a hooks.json that is valid JSON.
func whyDropped(t contract.Target, file string) string {
	if bytes.HasPrefix(t.Files.Bytes(file), []byte("\uFEFF")) {
		return "its byte order mark: save it as UTF-8 without one"
	}
	var top map[string]json.RawMessage
	t.Files.Decode(file, contract.JSON, &top)
	for _, key := range slices.Sorted(maps.Keys(top)) {
		if key != "hooks" && key != "description" && t.Version.AtLeast("0.145.0") {
			return fmt.Sprintf("the top-level key %q: remove it", key)
		}
	}
	for _, hook := range listHooks(t.Files, file) {
		if _, err := hook.Timeout.Int64(); hook.Timeout != "" && err != nil {
			return fmt.Sprintf("the timeout %s: use whole seconds", hook.Timeout)
		}
		if hook.Type == "http" {
			return `a hook of type "http": remove it`
		}
	}
	return ""
}
