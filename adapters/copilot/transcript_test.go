package copilot

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ao/ao/contract"
)

// recorded is a session's events.jsonl without its system prompt and its hook,
// usage and turn records.
func recorded(t testing.TB) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", "events.jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// retell reads data in two goes, the first of which ends at cut, and gives a line for each step.
func retell(t *testing.T, data []byte, cut int) (lines []string) {
	t.Helper()
	visit := func(step contract.Step) error {
		line := fmt.Sprintf("%s %s", step.Kind, step.Text)
		if tool := step.Tool; tool != nil {
			line = fmt.Sprintf("%s %q", tool.Name, tool.Output[:min(len(tool.Output), 19)])
			for word, is := range map[string]bool{" failed": step.Failed, " unfinished": tool.Unfinished} {
				if is {
					line += word
				}
			}
		}
		if step.AgentID != "" {
			line = "subagent: " + line
		}
		lines = append(lines, line)
		return nil
	}
	at, err := adapter{}.ReadTranscript(bytes.NewReader(data[:cut]), contract.Cursor{}, visit)
	if err == nil {
		_, err = adapter{}.ReadTranscript(bytes.NewReader(data[at.Offset:]), at, visit)
	}
	if err != nil {
		t.Fatal(err)
	}
	return lines
}

func TestTranscriptLeavesOutWhatHooksInjected(t *testing.T) {
	want := []string{
		"prompt Fix the build", `bash "hi"`, `bash "bad" failed`, `create "Created file /home/"`, `edit "File /home/user/pro"`,
		`view "two\n"`, `view "Path does not exist" failed`, `grep "./a.txt"`, `ao-memory_search "No memories match."`,
		`bash "Permission denied b" unfinished`, "message Fixed.", `subagent: bash "sub"`, "subagent: message Nothing here.",
		`task "Nothing here."`, "message The tests pass.", "summary The build was fixed.", "prompt Go on", "failure 400 scripted failure",
	}
	data := recorded(t)
	saved := append([]byte("\xef\xbb\xbf"), bytes.ReplaceAll(data, []byte("\n"), []byte("\r\n\r\n"))...)
	for _, data := range [][]byte{data, saved} {
		for cut := 0; cut < len(data); cut += 997 {
			if diff := cmp.Diff(want, retell(t, data, cut)); diff != "" {
				t.Fatalf("cut at %d:\n%s", cut, diff)
			}
		}
	}
}

func writeSession(t *testing.T, host contract.Host, session string, data []byte) string {
	t.Helper()
	path := transcriptFile(host, session)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func scratchHost(t *testing.T) contract.Host {
	return contract.Host{Home: t.TempDir(), Getenv: func(string) string { return "" }}
}

func TestTranscriptsAreThoseOfTheFolder(t *testing.T) {
	host, data := scratchHost(t), recorded(t)
	mine := writeSession(t, host, "mine", data)
	writeSession(t, host, "neighbour", bytes.ReplaceAll(data, []byte("/project"), []byte("/project-two")))
	writeSession(t, host, "empty", nil)
	found, err := adapter{}.Transcripts(host, "/home/user/project")
	if err != nil || len(found) != 1 || found[0].Path != mine {
		t.Errorf("got %+v, %v; want only %s", found, err, mine)
	}
	if !(adapter{}).Recognizes(data[:512]) || (adapter{}).Recognizes([]byte(`{"type":"session_meta"}`)) {
		t.Error("Recognizes does not tell Copilot's file from another")
	}
}

func TestDeriveReportsCompactionAndFailureOnce(t *testing.T) {
	host := scratchHost(t)
	in := contract.Input{Event: contract.SessionEnd, TranscriptPath: transcriptFile(host, "s")}
	derive := func(memo, want string) string {
		t.Helper()
		events, next := adapter{}.Derive(in, memo)
		var got []string
		for _, event := range events {
			got = append(got, strings.Join(strings.Fields(fmt.Sprint(event.Event, " ", event.Source, " ", event.LastMessage, event.Error)), " "))
		}
		if got := strings.Join(got, "; "); got != want {
			t.Errorf("from memo %q: got %q, want %q", memo, got, want)
		}
		return next
	}
	memo := derive("", "SessionEnd")
	writeSession(t, host, "s", recorded(t))
	memo = derive(memo, "PostCompact manual The build was fixed.; StopFailure 400 scripted failure; SessionEnd")
	derive(memo, "SessionEnd")
	derive("", "SessionEnd") // a session that began before ao was installed

	in.TranscriptPath, in.Source = transcriptFile(host, "late"), "error"
	memo = derive("", "StopFailure the session ended in an error; SessionEnd error")
	writeSession(t, host, "late", recorded(t))
	in.Event, in.Source = contract.SessionStart, "resume"
	derive(memo, "PostCompact manual The build was fixed.; SessionStart resume")
}

func FuzzReadTranscript(f *testing.F) {
	f.Add(recorded(f)[:6000])
	f.Fuzz(func(t *testing.T, data []byte) {
		at, err := adapter{}.ReadTranscript(bytes.NewReader(data), contract.Cursor{}, func(contract.Step) error { return nil })
		if err != nil || at.Offset > int64(len(data)) {
			t.Errorf("offset %d of %d, %v", at.Offset, len(data), err)
		}
	})
}
