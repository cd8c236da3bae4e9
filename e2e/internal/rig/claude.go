//go:build e2e

package rig

// Claude is Claude Code. Its built-in tools are allowed; MCP tools are not.
// A step of 990,000 tokens makes it compact.
var Claude Client = claude{}

type claude struct{}

func (claude) Program() Program {
	return Program{Name: "claude", Runtime: "claude", Glob: "@anthropic-ai/claude-code-*/claude"}
}

func (claude) Protocol() Protocol { return messagesAPI{} }

func (claude) Command(_ *World, s Session, url string) (args, env []string) {
	args = []string{"-p", s.Prompt, "--permission-mode", "manual", "--allowedTools", "Bash,Read,Edit,Write,Glob,Grep,Agent,Skill"}
	if s.Resume {
		args = append(args, "--continue")
	}
	return append(args, s.Args...), []string{
		"ANTHROPIC_API_KEY=made-up", "ANTHROPIC_BASE_URL=" + url, "CLAUDE_CODE_MAX_RETRIES=0",
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "DISABLE_AUTOUPDATER=1", "DISABLE_TELEMETRY=1", "DISABLE_ERROR_REPORTING=1",
	}
}

func (claude) Calls(s Step, _ Request) []ToolCall {
	read := one("Read", Args{"file_path": s.Path})
	switch s.Kind {
	case KindShell:
		return one("Bash", Args{"command": s.Text})
	case KindRead:
		return read
	case KindWrite:
		return one("Write", Args{"file_path": s.Path, "content": s.Text})
	case KindEdit:
		return append(read, one("Edit", Args{"file_path": s.Path, "old_string": s.Old, "new_string": s.Text})...)
	case KindMCP:
		return one("mcp__"+s.Server+"__"+s.Tool, s.Args)
	case KindSubagent:
		return one("Agent", Args{"description": "Help out", "prompt": s.Text, "subagent_type": "general-purpose", "run_in_background": false})
	}
	return nil
}
