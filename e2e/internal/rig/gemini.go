//go:build e2e

package rig

import "path/filepath"

// Gemini is Gemini CLI, in a trusted folder. Its built-in tools are allowed;
// MCP tools are not. A step of 990,000 tokens makes it compact.
var Gemini Client = gemini{}

type gemini struct{}

func (gemini) Program() Program {
	return Program{Name: "gemini", Runtime: "gemini", Glob: ".bin/gemini"}
}

func (gemini) Protocol() Protocol { return generateAPI{} }

func (gemini) Command(w *World, s Session, url string) (args, env []string) {
	policy := w.WriteFile(filepath.Join(w.Scratch, "gemini-policy.toml"), `[[rule]]
toolName = ["run_shell_command", "write_file", "replace", "activate_skill", "invoke_agent"]
decision = "allow"
allowRedirection = true
priority = 100
`)
	// Naming a model spares the query that chooses one.
	args = []string{"-p", s.Prompt, "--model", "pro", "--policy", policy}
	if s.Resume {
		args = append(args, "--resume", "latest")
	}
	return append(args, s.Args...), []string{
		"GEMINI_API_KEY=made-up", "GOOGLE_GEMINI_BASE_URL=" + url, "GEMINI_CLI_AUTH_OVERRIDE=gemini-api-key",
		"GEMINI_CLI_TRUST_WORKSPACE=true", "GEMINI_CLI_NO_RELAUNCH=true",
		// Only a settings file turns usage statistics off. This ends them at the scripted model.
		"HTTPS_PROXY=" + url, "NO_PROXY=127.0.0.1",
	}
}

func (gemini) Calls(s Step, _ Request) []ToolCall {
	switch s.Kind {
	case KindShell:
		return one("run_shell_command", Args{"command": s.Text})
	case KindRead:
		return one("read_file", Args{"file_path": s.Path})
	case KindWrite:
		return one("write_file", Args{"file_path": s.Path, "content": s.Text})
	case KindEdit:
		return one("replace", Args{"file_path": s.Path, "old_string": s.Old, "new_string": s.Text, "instruction": "Make the change."})
	case KindMCP:
		return one("mcp_"+s.Server+"_"+s.Tool, s.Args)
	case KindSubagent:
		return one("invoke_agent", Args{"agent_name": "generalist", "prompt": s.Text})
	}
	return nil
}
