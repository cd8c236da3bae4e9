// Package copilot adapts GitHub Copilot CLI to the contract.
package copilot

import (
	"github.com/ao/ao/adapters/internal/kit"
	"github.com/ao/ao/contract"
)

const name = "copilot"

type adapter struct{}

// New returns the adapter for GitHub Copilot CLI.
func New() contract.Adapter { return adapter{} }

func (adapter) Info() contract.Info {
	return contract.Info{
		Name:     name,
		Title:    "GitHub Copilot CLI",
		Versions: []contract.Version{"1.0.102"},
		Evidence: "runs of the client against a scripted model",
	}
}

func (adapter) Capabilities(contract.Version) contract.Capabilities {
	const (
		message = contract.CanMessage
		context = contract.CanContext | message
		goOn    = contract.CanContinue | message
	)
	events := map[contract.Event]contract.Capability{
		contract.SessionStart:       kit.Native("sessionStart", context, "sent with the first prompt"),
		contract.UserPromptSubmit:   kit.Native("userPromptSubmitted", context|contract.CanDeny, "of several hooks' contexts, only the last arrives"),
		contract.PreToolUse:         kit.Native("preToolUse", context|contract.CanDeny|contract.CanInput, ""),
		contract.PostToolUse:        kit.Native("postToolUse", context, ""),
		contract.PostToolUseFailure: kit.Native("postToolUseFailure", context, "a failed command comes through postToolUse"),
		contract.PreCompact:         kit.Native("preCompact", 0, ""),
		contract.SubagentStart:      kit.Native("subagentStart", context, "context reaches the subagent only"),
		contract.SubagentStop:       kit.Native("subagentStop", goOn, ""),
		contract.SessionEnd:         kit.Native("sessionEnd", message, ""),
		contract.Stop:               kit.Native("agentStop", goOn, "no last message"),
		contract.PostCompact: {
			Support: contract.Derived, From: []contract.Event{contract.PreCompact, contract.UserPromptSubmit},
			Note: "from the transcript, at the next event",
		},
		contract.StopFailure: {
			Support: contract.Derived, From: []contract.Event{contract.UserPromptSubmit, contract.SessionEnd},
			Note: "at the next prompt or the session's end",
		},
	}
	kit.PassThrough(events, name, "errorOccurred", "notification", "permissionRequest")
	// 1.0.102 cuts context after a tool at 10,240 characters.
	return contract.Capabilities{Events: events, ContextLimit: 10240}
}

var tools = kit.Tools{
	{Name: "bash", Kind: contract.ToolShell, Command: "command"},
	{Name: "powershell", Kind: contract.ToolShell, Command: "command"},
	{Name: "view", Kind: contract.ToolRead, Path: "path"},
	{Name: "edit", Kind: contract.ToolEdit, Path: "path", Old: "old_str", New: "new_str"},
	{Name: "create", Kind: contract.ToolEdit, Path: "path", New: "file_text"},
	{Name: "apply_patch", Kind: contract.ToolEdit, Patch: "input"},
	{Name: "grep", Kind: contract.ToolSearch, Query: "pattern", Path: "paths"},
	{Name: "rg", Kind: contract.ToolSearch, Query: "pattern", Path: "paths"},
	{Name: "glob", Kind: contract.ToolSearch, Query: "pattern", Path: "paths"},
	{Name: "web_fetch", Kind: contract.ToolWeb, Query: "url"},
	{Name: "web_search", Kind: contract.ToolWeb, Query: "query"},
	{Name: "task", Kind: contract.ToolAgent, Query: "prompt"},
}
