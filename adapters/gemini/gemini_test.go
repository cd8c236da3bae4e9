package gemini

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ao/ao/contract"
)

func fixture(t testing.TB, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func recorded(t *testing.T, event contract.Event, name string) contract.Call {
	return contract.Call{Runtime: "gemini", Event: event, Payload: fixture(t, "payloads/"+name+".json")}
}

func describeTool(tool *contract.Tool) string {
	status := "no status"
	if tool.ExitCode != nil {
		status = fmt.Sprint("exit ", *tool.ExitCode)
	} else if tool.Unfinished {
		status = "unfinished"
	}
	what := tool.Server + tool.Command + tool.Query + strings.TrimPrefix(strings.Join(tool.Paths, " "), "/home/user/project/")
	return fmt.Sprintf("%s %s: %s, %.30q", tool.Kind, what, status, tool.Output)
}

func TestDecodeResults(t *testing.T) {
	for file, want := range map[string]string{
		"shell":            `PostToolUse shell sh test.sh: exit 0, "PASS"`,
		"shell-failed":     `PostToolUseFailure shell sh test.sh: exit 3, "FAIL: sum 2 3 = -1, want 5"`,
		"shell-background": `PostToolUse shell sleep 2: unfinished, "Command moved to background (P"`,
		"shell-in-folder":  `PostToolUse shell true: exit 0, ""`,
		"read":             `PostToolUse read sum.sh: no status, "echo $(($1 - $2))\n"`,
		"read-missing":     `PostToolUseFailure read missing: no status, "File not found: /home/user/pro"`,
		"replace":          `PostToolUse edit sum.sh: no status, ""`,
		"replace-failed":   `PostToolUseFailure edit sum.sh: no status, "Could not find an exact match "`,
		"mcp":              `PostToolUse mcp ao: no status, "staging listens on 6543"`,
		"mcp-failed":       `PostToolUseFailure mcp ao: no status, "MCP tool 'recall' reported too"`,
		"agent":            `PostToolUse agent List the files: no status, "Subagent 'generalist' finished"`,
	} {
		in, err := New().Decode(recorded(t, contract.PostToolUse, "AfterTool-"+file))
		if err != nil {
			t.Fatal(err)
		}
		if got := string(in.Event) + " " + describeTool(in.Tool); got != want {
			t.Errorf("%s:\n got %s\nwant %s", file, got, want)
		}
		if (file == "shell-in-folder") != (in.Cwd == "/home/user/project/sub") {
			t.Errorf("%s: Cwd is %s", file, in.Cwd)
		}
	}
}

func TestShellReports(t *testing.T) {
	for report, want := range map[string]string{
		"Output: a\nExit Code: 1\nb\nProcess Group PGID: 9":                  `false shell : exit 0, "a\nExit Code: 1\nb"`,
		"Output: a\nExit Code: 2\nBackground PIDs: 7\nProcess Group PGID: 9": `true shell : exit 2, "a"`,
		"Output: (empty)\nSignal: 11\nProcess Group PGID: 9":                 `true shell : no status, ""`,
		"Command was cancelled by user":                                      `false shell : unfinished, "Command was cancelled by user"`,
	} {
		tool := &contract.Tool{Kind: contract.ToolShell}
		failed := conclude(tool, report, "")
		if got := fmt.Sprint(failed, " ", describeTool(tool)); got != want {
			t.Errorf("%q:\n got %s\nwant %s", report, got, want)
		}
	}
}

func TestPromptsHoldOnlyWhatThePersonWrote(t *testing.T) {
	in, _ := New().Decode(recorded(t, contract.UserPromptSubmit, "BeforeAgent"))
	if in.Prompt != "Fix the failing test" || in.Synthetic {
		t.Errorf("got %q, synthetic %v", in.Prompt, in.Synthetic)
	}
	if in, _ := New().Decode(recorded(t, contract.UserPromptSubmit, "BeforeAgent-continued")); !in.Synthetic {
		t.Error("a hook's reason to continue counts as the person's prompt")
	}
}

func TestTheCheckBeforeEachRequestIsNoCompaction(t *testing.T) {
	if _, err := New().Decode(recorded(t, contract.PreCompact, "PreCompress-auto")); !errors.Is(err, contract.ErrIgnore) {
		t.Errorf("got %v, want ErrIgnore", err)
	}
}

func TestContextAfterATool(t *testing.T) {
	for file, want := range map[string]string{
		"shell-failed": `{"hookSpecificOutput":{"additionalContext":"a hint"}}`,
		"read-missing": `{"decision":"deny","reason":"File not found: /home/user/project/missing\n\n<hook_context>a hint</hook_context>"}`,
	} {
		out, err := New().Encode(recorded(t, contract.PostToolUse, "AfterTool-"+file), contract.Reply{Context: "a hint"})
		if err != nil || string(out.Stdout) != want+"\n" {
			t.Errorf("%s: got %s, %v; want %s", file, out.Stdout, err, want)
		}
	}
}

// The session was resumed, compacted, and prolonged by a hook.
func TestTranscriptGivesEachStepOnce(t *testing.T) {
	var got []string
	_, err := adapter{}.ReadTranscript(bytes.NewReader(fixture(t, "transcript.jsonl")), contract.Cursor{}, func(step contract.Step) error {
		if text, _ := json.Marshal(step); bytes.Contains(text, []byte("Remembered")) || step.Time.IsZero() || !strings.HasPrefix(step.Cwd, "/home/user/project") {
			t.Errorf("a step holds a hook's context, or lacks its time or folder: %s", text)
		}
		if step.Tool == nil {
			got = append(got, fmt.Sprintf("%s %s", step.Kind, step.Text))
		} else if step.Tool.Kind == contract.ToolShell || step.Tool.Kind == contract.ToolEdit {
			got = append(got, fmt.Sprint("failed=", step.Failed, " ", describeTool(step.Tool)))
		}
		return nil
	})
	want := []string{
		"prompt Fix the failing test",
		`failed=true shell sh test.sh: exit 3, "FAIL: sum 2 3 = -1, want 5"`,
		`failed=true edit sum.sh: no status, "Could not find an exact match "`,
		`failed=false edit sum.sh: no status, ""`,
		`failed=false edit NOTES.md: no status, ""`,
		`failed=false shell sh test.sh: exit 0, "PASS"`,
		`failed=true shell echo forbidden: unfinished, "Tool execution blocked: Not th"`,
		`failed=false shell echo rewritten: exit 0, "rewritten"`,
		`failed=false shell true: exit 0, ""`,
		`failed=false shell sleep 2: unfinished, "Command moved to background (P"`,
		"message sum.sh subtracted instead of adding. Fixed.",
		"prompt Again",
		`failed=false shell echo one: exit 0, "one"`,
		"summary The sum is fixed.",
		"message Checked.",
		"message Nothing more to do.",
	}
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Errorf("%v\n%s", err, diff)
	}
}

func TestTranscriptsOfOneProject(t *testing.T) {
	host := contract.Host{Home: t.TempDir(), Getenv: func(string) string { return "" }}
	for folder, root := range map[string]string{"app": "app", "lib": "app/lib", "apple": "apple"} {
		dir := filepath.Join(host.Home, ".gemini", "tmp", folder)
		if err := errors.Join(
			os.MkdirAll(filepath.Join(dir, "chats"), 0o755),
			os.WriteFile(filepath.Join(dir, ".project_root"), []byte(filepath.Join(host.Home, root)), 0o644),
			os.WriteFile(filepath.Join(dir, "chats", "session-1.jsonl"), fixture(t, "transcript.jsonl"), 0o644),
		); err != nil {
			t.Fatal(err)
		}
	}
	found, err := adapter{}.Transcripts(host, filepath.Join(host.Home, "app"))
	if err != nil || len(found) != 2 || !strings.HasPrefix(found[0].SessionID, "90c5a28e") {
		t.Errorf("got %+v, %v; want the sessions in app and app/lib", found, err)
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(fixture(f, "payloads/AfterTool-shell-failed.json"))
	f.Add(fixture(f, "payloads/BeforeAgent.json"))
	f.Fuzz(func(t *testing.T, payload []byte) {
		for _, event := range []contract.Event{contract.UserPromptSubmit, contract.PostToolUse} {
			call := contract.Call{Event: event, Payload: payload}
			if _, err := New().Decode(call); err != nil {
				continue
			}
			if out, err := New().Encode(call, contract.Reply{Context: "a hint"}); err != nil || !json.Valid(out.Stdout) {
				t.Errorf("the reply is %q, %v", out.Stdout, err)
			}
		}
	})
}

func FuzzReadTranscript(f *testing.F) {
	f.Add(fixture(f, "transcript.jsonl")[:5000])
	f.Fuzz(func(t *testing.T, data []byte) {
		at, err := adapter{}.ReadTranscript(bytes.NewReader(data), contract.Cursor{}, func(step contract.Step) error {
			_, err := json.Marshal(step)
			return err
		})
		if err != nil || at.Offset > int64(len(data)) {
			t.Errorf("read %d of %d bytes: %v", at.Offset, len(data), err)
		}
	})
}
