package cursor

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/ao/ao/adapters/claude"
	"github.com/ao/ao/contract"
	"github.com/ao/ao/core/dispatch"
)

func payload(t testing.TB, name string) []byte {
	t.Helper()
	data, err := os.ReadFile("testdata/payloads/" + name + ".json")
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestDecode(t *testing.T) {
	for _, test := range []struct {
		event      contract.Event
		file, want string
	}{
		{contract.PreToolUse, "preToolUse", `PreToolUse shell "sh test.sh" [] ""`},
		{contract.PreToolUse, "preToolUse-write", `PreToolUse edit "" [/home/user/project/lib/sum.sh] ""`},
		{contract.PostToolUse, "postToolUse", `PostToolUse shell "sh test.sh" [] "PASS"`},
		{contract.PostToolUse, "postToolUse-status", `PostToolUseFailure shell "sh test.sh" [] "FAIL"`},
		{contract.PostToolUse, "postToolUse-mcp", `PostToolUse mcp "" [] "6543"`},
		{contract.PostToolUseFailure, "postToolUseFailure-denied", `PostToolUseFailure shell "sh test.sh" [] "Not that one." unfinished`},
		{contract.SubagentStart, "subagentStart", "SubagentStart"},
		{contract.Stop, "stop", "Stop continued"},
		{contract.Stop, "stop-error", "StopFailure"},
	} {
		in, err := New().Decode(contract.Call{Event: test.event, Payload: payload(t, test.file)})
		got := string(in.Event)
		if tool := in.Tool; tool != nil {
			if got += fmt.Sprintf(" %s %q %v %q", tool.Kind, tool.Command, tool.Paths, tool.Output); tool.Unfinished {
				got += " unfinished"
			}
		}
		if in.Continued {
			got += " continued"
		}
		if err != nil || got != test.want || in.SessionID != "conversation-1" {
			t.Errorf("%s: got %s in %s, %v; want %s", test.file, got, in.SessionID, err, test.want)
		}
	}
	if _, err := New().Decode(contract.Call{Event: contract.Stop, Payload: payload(t, "stop-aborted")}); !errors.Is(err, contract.ErrIgnore) {
		t.Errorf("an interrupted turn gives %v, want ErrIgnore", err)
	}
	if in, _ := New().Decode(contract.Call{Event: contract.Stop, Payload: []byte(`{"workspace_roots":["/C:/code"]}`)}); in.Cwd != "C:/code" {
		t.Errorf("a Windows root gives %q", in.Cwd)
	}
}

func TestRefusals(t *testing.T) {
	for event, want := range map[contract.Event]string{
		contract.PreToolUse:       `{"agent_message":"No.","permission":"deny","user_message":"No."}`,
		contract.SubagentStart:    `{"permission":"deny","user_message":"No."}`,
		contract.UserPromptSubmit: `{"continue":false,"user_message":"No."}`,
	} {
		if out, err := New().Encode(contract.Call{Event: event}, contract.Reply{Deny: "No."}); err != nil || string(out.Stdout) != want+"\n" {
			t.Errorf("%s: got %s, %v; want %s", event, out.Stdout, err, want)
		}
	}
}

func TestAnEventThroughClaudesEntryTooIsHandledOnceAsCursor(t *testing.T) {
	var runtimes []string
	d := dispatch.Dispatcher{
		Adapters: []contract.Adapter{claude.New(), New()}, SessionDir: t.TempDir(),
		Handlers: func(r dispatch.Request) []dispatch.Handler {
			runtimes = append(runtimes, r.Input.Runtime)
			return nil
		},
	}
	for _, runtime := range []string{"claude", "cursor"} {
		d.Dispatch(context.Background(), "", contract.Call{Runtime: runtime, Event: contract.PreToolUse, Payload: payload(t, "preToolUse")})
	}
	if got := strings.Join(runtimes, " "); got != "cursor" {
		t.Errorf("it was handled as %q", got)
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(payload(f, "postToolUse"))
	f.Fuzz(func(t *testing.T, data []byte) {
		in, err := New().Decode(contract.Call{Event: contract.PostToolUse, Payload: data})
		if err == nil && in.Event == contract.PostToolUseFailure && in.Error == "" {
			t.Error("a failure has no error")
		}
	})
}
