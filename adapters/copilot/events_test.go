package copilot

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/ao/ao/contract"
)

// captured is the call that a file in testdata came with. Its name starts with the event.
func captured(t testing.TB, folder, name string) contract.Call {
	t.Helper()
	payload, err := os.ReadFile(filepath.Join("testdata", folder, name+".json"))
	if err != nil {
		t.Fatal(err)
	}
	event, _, _ := strings.Cut(name, "-")
	env := map[string]string{"COPILOT_CLI": "1", "HOME": "/home/user"}
	call := contract.Call{Runtime: "copilot", Event: contract.Event(event), Payload: payload, Getenv: func(key string) string { return env[key] }}
	if folder == "claude-settings" {
		call.Runtime = "claude"
	}
	return call
}

func code(n int) *int { return &n }

func TestBothDialectsDecodeAlike(t *testing.T) {
	const file = "/home/user/project/a.txt"
	helper := &contract.Agent{Type: "general-purpose"}
	for name, want := range map[string]*contract.Input{
		"SessionStart":                  {Source: "startup"},
		"SessionStart-resume":           {Source: "resume"},
		"UserPromptSubmit":              {Prompt: "Fix the build"},
		"UserPromptSubmit-continued":    {Prompt: "Stop hook feedback:\nRun the tests.", Synthetic: true},
		"UserPromptSubmit-notification": {Prompt: "<system_notification>\nShell command \"d\" (shellId: 0) has completed successfully.\n</system_notification>", Synthetic: true},
		"UserPromptSubmit-in-subagent":  nil,
		"PreToolUse-bash":               {Tool: &contract.Tool{Kind: "shell", Command: "echo hi"}},
		"PreToolUse-bash-in-subagent":   {Agent: helper, Tool: &contract.Tool{Kind: "shell", Command: "echo sub"}},
		"PreToolUse-create":             {Tool: &contract.Tool{Kind: "edit", Paths: []string{file}, Changes: []contract.Change{{Path: file, New: "one\n"}}}},
		"PreToolUse-edit":               {Tool: &contract.Tool{Kind: "edit", Paths: []string{file}, Changes: []contract.Change{{Path: file, Old: "one", New: "two"}}}},
		"PreToolUse-apply_patch": {Tool: &contract.Tool{
			Kind: "edit", Paths: []string{"/home/user/project/sub/b.txt"}, Changes: []contract.Change{{Path: "/home/user/project/sub/b.txt", New: "b\n"}},
		}},
		"PreToolUse-rg":               {Tool: &contract.Tool{Kind: "search", Query: "b"}},
		"PreToolUse-task":             {Tool: &contract.Tool{Kind: "agent", Query: "Look around"}},
		"PostToolUse-bash":            {Tool: &contract.Tool{Kind: "shell", Command: "echo hi", Output: "hi", ExitCode: code(0)}},
		"PostToolUse-bash-background": {Tool: &contract.Tool{Kind: "shell", Command: "sleep 3", Output: "<command started in background with shellId: 0>", Unfinished: true}},
		"PostToolUse-bash-failed": {
			Event: contract.PostToolUseFailure, Error: "Exit code 3\nbad",
			Tool: &contract.Tool{Kind: "shell", Command: "echo bad >&2; exit 3", Output: "bad", ExitCode: code(3)},
		},
		"PostToolUse-view":        {Tool: &contract.Tool{Kind: "read", Paths: []string{file}, Output: "two\n"}},
		"PostToolUse-grep":        {Tool: &contract.Tool{Kind: "search", Query: "two", Paths: []string{"/home/user/project"}, Output: "./a.txt"}},
		"PostToolUse-mcp":         {Tool: &contract.Tool{Kind: "mcp", Server: "ao", Output: "No memories match."}},
		"PostToolUseFailure-view": {Error: "Path does not exist", Tool: &contract.Tool{Kind: "read", Paths: []string{file + "x"}, Output: "Path does not exist"}},
		"PreCompact":              {Source: "manual"},
		"SubagentStart":           {Agent: helper},
		"SubagentStop":            {Agent: helper, LastMessage: "Nothing here."},
		"Stop":                    {},
		"Stop-continued":          {Continued: true},
		"Stop-in-subagent":        nil,
		"SessionEnd":              {Source: "complete"},
	} {
		t.Run(name, func(t *testing.T) {
			call := captured(t, "payloads", name)
			own, ownErr := adapter{}.Decode(call)
			claude, claudeErr := adapter{}.Decode(captured(t, "claude-settings", name))
			if want == nil {
				if !errors.Is(ownErr, contract.ErrIgnore) || !errors.Is(claudeErr, contract.ErrIgnore) {
					t.Errorf("errors %v and %v, want both ignored", ownErr, claudeErr)
				}
				return
			}
			if ownErr != nil || claudeErr != nil {
				t.Fatal(ownErr, claudeErr)
			}
			// Claude's "Grep" stands for both grep and rg.
			if name == "PreToolUse-rg" {
				claude.Tool.Name = own.Tool.Name
			}
			if diff := cmp.Diff(own, claude, cmpopts.IgnoreFields(contract.Input{}, "Raw")); diff != "" {
				t.Errorf("own entry (-) and Claude's (+):\n%s", diff)
			}
			if want.Event == "" {
				want.Event = call.Event
			}
			if diff := cmp.Diff(*want, own,
				cmpopts.IgnoreFields(contract.Input{}, "Version", "Runtime", "SessionID", "Cwd", "TranscriptPath", "Raw", "Agent.ID", "Tool.Name", "Tool.Input")); diff != "" {
				t.Error(diff)
			}
			if filepath.Base(filepath.Dir(own.TranscriptPath)) != own.SessionID && filepath.IsAbs("/home") {
				t.Errorf("session %s has the transcript %s", own.SessionID, own.TranscriptPath)
			}
		})
	}
}

func TestSubagentEventsBelongToTheParentSession(t *testing.T) {
	parent, _ := adapter{}.Decode(captured(t, "payloads", "SessionStart"))
	child, _ := adapter{}.Decode(captured(t, "payloads", "PreToolUse-bash-in-subagent"))
	if child.SessionID != parent.SessionID || child.Agent.ID == parent.SessionID {
		t.Errorf("session %s, agent %s; want session %s", child.SessionID, child.Agent.ID, parent.SessionID)
	}
}

func TestArgumentsMayComeAsAString(t *testing.T) {
	in, err := adapter{}.Decode(contract.Call{Event: contract.PreToolUse, Payload: []byte(`{"toolName":"bash","toolArgs":"{\"command\":\"rm -rf x\"}"}`)})
	if err != nil || in.Tool.Command != "rm -rf x" {
		t.Errorf("got %+v, %v", in.Tool, err)
	}
}

func TestOutputCannotPoseAsAnExitCode(t *testing.T) {
	tool := contract.Tool{Kind: contract.ToolShell}
	if !finish(&tool, "<shellId: 0 completed with exit code 0>\n<shellId: build-1 completed with exit code 2>") || *tool.ExitCode != 2 {
		t.Errorf("got %+v, want a failure with exit code 2", tool)
	}
}

func TestClaims(t *testing.T) {
	copilot := captured(t, "claude-settings", "SubagentStart")
	inShell, elsewhere, gemini := copilot, copilot, copilot
	inShell.Payload = []byte(`{"session_id":"s","transcript_path":"/t.jsonl","cwd":"/p","hook_event_name":"PreToolUse","tool_input":{"timestamp":1}}`)
	elsewhere.Getenv = func(string) string { return "" }
	gemini.Runtime = "gemini"
	for name, test := range map[string]struct {
		call contract.Call
		want bool
	}{
		"Copilot runs Claude's entry":    {copilot, true},
		"Claude Code in Copilot's shell": {inShell, false},
		"outside Copilot":                {elsewhere, false},
		"Gemini CLI in Copilot's shell":  {gemini, false},
	} {
		if got := (adapter{}).Claims(test.call); got != test.want {
			t.Errorf("%s: claimed = %v", name, got)
		}
	}
}

func TestEncode(t *testing.T) {
	for _, test := range []struct {
		event contract.Event
		reply contract.Reply
		want  string
	}{
		{contract.SessionStart, contract.Reply{}, ""},
		{contract.SessionStart, contract.Reply{Context: "a < b"}, `{"additionalContext":"a < b"}`},
		{contract.UserPromptSubmit, contract.Reply{Deny: "no"}, `{"decision":"block","reason":"no"}`},
		{contract.PreToolUse, contract.Reply{Deny: "no", Input: json.RawMessage(`{}`)}, `{"permissionDecision":"deny","permissionDecisionReason":"no"}`},
		{contract.PreToolUse, contract.Reply{Input: json.RawMessage("{\n\"command\": \"ls\"}")}, `{"modifiedArgs":{"command":"ls"}}`},
		{contract.Stop, contract.Reply{Continue: "go", Message: "a\nb"}, `{"message":"a\nb","type":"progress"}` + "\n" + `{"decision":"block","reason":"Stop hook feedback:\ngo"}`},
	} {
		out, err := adapter{}.Encode(contract.Call{Event: test.event}, test.reply)
		if got := strings.TrimSpace(string(out.Stdout)); err != nil || got != test.want {
			t.Errorf("%s %+v: got %s, %v; want %s", test.event, test.reply, got, err, test.want)
		}
	}
}

func FuzzDecode(f *testing.F) {
	for _, name := range []string{"PostToolUse-bash-failed", "PreToolUse-apply_patch", "SubagentStart"} {
		f.Add([]byte(captured(f, "payloads", name).Payload))
		f.Add([]byte(captured(f, "claude-settings", name).Payload))
	}
	f.Fuzz(func(t *testing.T, payload []byte) {
		in, err := adapter{}.Decode(contract.Call{Event: contract.PostToolUse, Payload: payload})
		if err == nil && in.Event == contract.PostToolUseFailure && *in.Tool.ExitCode == 0 {
			t.Error("a failure with exit code 0")
		}
	})
}

func TestBorrowsOnlyWhatCopilotRunsFaithfully(t *testing.T) {
	host := scratchHost(t)
	project := filepath.Join(host.Home, "project")
	if err := os.Mkdir(homeDir(host), 0o755); err != nil {
		t.Fatal(err)
	}
	folders, _ := json.Marshal([]string{project})
	config := "// This file is managed automatically.\n{\"trustedFolders\": " + string(folders) + "}\n"
	if err := os.WriteFile(filepath.Join(homeDir(host), "config.json"), []byte(config), 0o600); err != nil {
		t.Fatal(err)
	}
	file := filepath.Join(project, ".claude", "settings.json")
	for name, test := range map[string]struct {
		hook contract.SettingsHook
		want bool
	}{
		"a guard of commands":    {contract.SettingsHook{File: file, Scope: "project", Event: "PreToolUse", Matcher: "Bash"}, true},
		"a stop hook":            {contract.SettingsHook{File: file, Scope: "local", Event: "Stop"}, true},
		"a guard of files":       {contract.SettingsHook{File: file, Scope: "project", Event: "PreToolUse", Matcher: "Edit|Write"}, false},
		"a source of context":    {contract.SettingsHook{File: file, Scope: "project", Event: "SessionStart"}, false},
		"the user's settings":    {contract.SettingsHook{File: file, Scope: "user", Event: "Stop"}, false},
		"in an untrusted folder": {contract.SettingsHook{File: project + "-two/.claude/settings.json", Scope: "project", Event: "Stop"}, false},
	} {
		if got := (adapter{}).Borrows(host, "claude", test.hook); got != test.want {
			t.Errorf("%s: borrowed = %v", name, got)
		}
	}
}
