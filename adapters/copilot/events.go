package copilot

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/ao/ao/adapters/internal/kit"
	"github.com/ao/ao/contract"
)

// continuePrefix marks a reason to continue, which comes back as a prompt.
const continuePrefix = "Stop hook feedback:\n"

// Decode reads both spellings: camelCase for Copilot's own entries, snake_case
// for Claude's, and the mix of them that SubagentStart has.
func (adapter) Decode(call contract.Call) (contract.Input, error) {
	in, p, err := kit.Open(name, call)
	if err != nil {
		return in, err
	}
	in.SessionID, in.Cwd = p.String("sessionId", "session_id"), p.String("cwd")
	if id := p.String("agentId", "agent_id"); id != "" {
		if in.Event == contract.Stop || in.Event == contract.UserPromptSubmit {
			return in, contract.ErrIgnore // they repeat SubagentStop and SubagentStart
		}
		in.Agent = &contract.Agent{ID: id, Type: p.String("agentType", "agent_type")}
		if in.SessionID == id {
			in.SessionID = cmp.Or(p.String("parentAgentId", "parent_agent_id"), id)
		}
	}
	in.TranscriptPath = cmp.Or(p.String("transcriptPath", "transcript_path"), transcriptPath(call.Getenv, in.SessionID))
	if in.Source = p.String("source", "trigger", "reason"); in.Source == "new" {
		in.Source = contract.SourceStartup
	}
	in.Prompt = p.String("prompt")
	in.Synthetic = machineMade(in.Prompt)
	in.LastMessage = p.String("response", "last_assistant_message")
	in.Continued = p.Get("stop_hook_active").Bool()
	if tool := p.String("toolName", "tool_name"); tool != "" {
		in.Tool = toolCall(tool, p.Get("toolArgs", "tool_input"), in.Cwd)
		if in.Event == contract.PostToolUseFailure {
			in.Error = p.String("error")
			in.Tool.Output = in.Error
		} else if in.Event == contract.PostToolUse &&
			finish(in.Tool, p.Get("toolResult", "tool_result").Object().String("textResultForLlm", "text_result_for_llm")) {
			in.Event, in.Error = contract.PostToolUseFailure, fmt.Sprintf("Exit code %d\n%s", *in.Tool.ExitCode, in.Tool.Output)
		}
	}
	return in, nil
}

func transcriptPath(getenv func(string) string, session string) string {
	if getenv == nil || !filepath.IsLocal(session) {
		return ""
	}
	host := contract.Host{Home: cmp.Or(getenv("USERPROFILE"), getenv("HOME")), Getenv: getenv}
	if file := transcriptFile(host, session); filepath.IsAbs(file) {
		return file
	}
	return ""
}

func machineMade(prompt string) bool {
	return strings.HasPrefix(prompt, continuePrefix) || strings.HasPrefix(prompt, "<system_notification>")
}

func toolCall(tool string, arguments kit.Value, cwd string) *contract.Tool {
	// The documented form of arguments is JSON in a string.
	if inner := kit.Value(arguments.String()); json.Valid(inner) && inner.Object() != nil {
		arguments = inner
	}
	for _, names := range claudeNames {
		if tool == names[0] {
			tool = names[1]
		}
	}
	if tool == "edit" && arguments.IsString() {
		tool = "apply_patch"
	}
	call := tools.Call(tool, arguments, cwd)
	// An MCP tool is named <server>-<tool>; no built-in one has a hyphen.
	if i := strings.LastIndexByte(tool, '-'); i > 0 {
		call.Kind, call.Server = contract.ToolMCP, tool[:i]
	}
	return call
}

// finish records a result that Copilot calls a success, and reports whether it
// is a failed command: only a last line tells, and only once the command has ended.
func finish(tool *contract.Tool, result string) (failed bool) {
	if tool.Output = result; tool.Kind != contract.ToolShell {
		return false
	}
	last := max(0, strings.LastIndex(result, "<shellId: "))
	var shell string
	var code int
	if _, err := fmt.Sscanf(result[last:], "<shellId: %s completed with exit code %d>", &shell, &code); err != nil {
		tool.Unfinished = true
		return false
	}
	tool.Output, tool.ExitCode = strings.TrimSuffix(result[:last], "\n"), &code
	return code != 0
}

// Encode gives the same answer to Claude's entries: of Claude's own shape,
// 1.0.102 ignores the context at every event but PreToolUse.
func (adapter) Encode(call contract.Call, r contract.Reply) (contract.Output, error) {
	reply := kit.Fields{}
	reply.Set("additionalContext", r.Context)
	switch {
	case r.Deny != "" && call.Event == contract.PreToolUse:
		reply["permissionDecision"], reply["permissionDecisionReason"] = "deny", r.Deny
	case r.Deny != "":
		reply["decision"], reply["reason"] = "block", r.Deny
	case r.Continue != "":
		reply["decision"], reply["reason"] = "block", continuePrefix+r.Continue
	case len(r.Input) > 0:
		reply["modifiedArgs"] = r.Input
	}
	out, err := kit.Output(reply)
	if r.Message == "" || err != nil {
		return out, err
	}
	// A line of progress, ahead of the reply, is the only way to reach the person.
	progress, err := kit.Output(kit.Fields{"type": "progress", "message": r.Message})
	return contract.Output{Stdout: append(progress.Stdout, out.Stdout...)}, err
}

func (a adapter) Sample(in contract.Input) (json.RawMessage, error) {
	if _, err := kit.NativeName(a, in.Event); err != nil {
		return nil, err
	}
	p := kit.Fields{"sessionId": in.SessionID, "timestamp": 0, "cwd": in.Cwd}
	p.Set("transcriptPath", in.TranscriptPath)
	if in.Agent != nil {
		p["agentId"], p["agentType"] = in.Agent.ID, in.Agent.Type
	}
	if in.Tool != nil {
		tool, arguments := tools.Sample(*in.Tool)
		p["toolName"], p["toolArgs"] = kit.RespellMCP(tool, "-"), arguments
	}
	switch in.Event {
	case contract.SessionStart:
		p["source"] = strings.Replace(cmp.Or(in.Source, "new"), contract.SourceStartup, "new", 1)
	case contract.SessionEnd:
		p["reason"] = cmp.Or(in.Source, "complete")
	case contract.PreCompact:
		p["trigger"] = cmp.Or(in.Source, "auto")
	case contract.UserPromptSubmit:
		p["prompt"] = in.Prompt
	case contract.Stop, contract.SubagentStop:
		p["stop_hook_active"] = in.Continued
		p.Set("response", in.LastMessage)
	case contract.PostToolUseFailure:
		p["error"] = in.Error
	case contract.PostToolUse:
		p["toolResult"] = kit.Fields{"resultType": "success", "textResultForLlm": sampleResult(in.Tool)}
	}
	return kit.Marshal(p)
}

func sampleResult(tool *contract.Tool) string {
	switch {
	case tool == nil:
		return ""
	case tool.Kind != contract.ToolShell || tool.Unfinished:
		return tool.Output
	}
	return fmt.Sprintf("%s\n<shellId: 0 completed with exit code %d>", tool.Output, *cmp.Or(tool.ExitCode, new(int)))
}
