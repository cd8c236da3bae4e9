package gemini

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/ao/ao/adapters/internal/kit"
	"github.com/ao/ao/contract"
)

// userDir is the client's folder. GEMINI_CLI_HOME stands for the home folder, not for this one.
func userDir(host contract.Host) string {
	return filepath.Join(host.Dir("GEMINI_CLI_HOME"), ".gemini")
}

func (adapter) Transcripts(host contract.Host, dir string) ([]contract.Transcript, error) {
	root := filepath.Join(userDir(host), "tmp")
	projects, err := os.ReadDir(root)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var found []contract.Transcript
	for _, project := range projects {
		marker, _ := os.ReadFile(filepath.Join(root, project.Name(), ".project_root"))
		cwd := strings.TrimSpace(string(marker))
		if rel, err := filepath.Rel(dir, cwd); err != nil || !filepath.IsLocal(rel) {
			continue
		}
		chats := filepath.Join(root, project.Name(), "chats")
		names, _ := fs.Glob(os.DirFS(chats), "session-*.jsonl")
		for _, file := range names {
			if transcript, ok := identify(filepath.Join(chats, file)); ok {
				transcript.Cwd = cwd
				found = append(found, transcript)
			}
		}
	}
	slices.SortStableFunc(found, func(a, b contract.Transcript) int { return a.Modified.Compare(b.Modified) })
	return found, nil
}

func identify(path string) (contract.Transcript, bool) {
	file, err := os.Open(path)
	if err != nil {
		return contract.Transcript{}, false
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return contract.Transcript{}, false
	}
	transcript := contract.Transcript{Path: path, Modified: info.ModTime()}
	err = kit.Lines(io.LimitReader(file, 4<<10), new(contract.Cursor), func(line kit.Object) error {
		transcript.SessionID = cmp.Or(transcript.SessionID, line.String("sessionId"))
		return nil
	})
	return transcript, err == nil && transcript.SessionID != ""
}

func (adapter) Recognizes(head []byte) bool {
	first, _, _ := bytes.Cut(bytes.TrimLeft(head, "\ufeff \t\r\n"), []byte("\n"))
	line, _ := kit.Parse(first)
	return line.String("sessionId") != "" && line.String("projectHash") != ""
}

// reader is the state between two lines. The client appends a message again
// whenever it changes, and after a compaction the messages that it keeps.
type reader struct {
	Session string `json:"session,omitempty"`
	Cwd     string `json:"cwd,omitempty"`
	// Seen holds the latest messages and calls that have become steps.
	Seen []string `json:"seen,omitempty"`
	// Replaying is set from a summary until the patch that ends the compaction.
	Replaying bool `json:"replaying,omitempty"`

	visit func(contract.Step) error
}

const maxSeen = 128

func (adapter) ReadTranscript(in io.Reader, at contract.Cursor, visit func(contract.Step) error) (contract.Cursor, error) {
	r := reader{visit: visit}
	if len(at.State) > 0 {
		if err := json.Unmarshal(at.State, &r); err != nil {
			return at, err
		}
	}
	readErr := kit.Lines(in, &at, r.line)
	state, err := json.Marshal(r)
	at.State = state
	return at, errors.Join(readErr, err)
}

func (r *reader) line(line kit.Object) error {
	switch kind := line.Get("type"); {
	case line.Get("projectHash") != nil:
		r.Session = line.String("sessionId")
	case line.Get("$patch") != nil || line.Get("model") != nil && r.Replaying:
		// Only a fresh answer names its model.
		r.Replaying = false
		return r.answer(line)
	case r.Replaying:
	case kind.Is("user"):
		return r.prompt(line)
	case kind.Is("gemini"):
		return r.answer(line)
	}
	return nil
}

func (r *reader) prompt(line kit.Object) error {
	text := strings.TrimSpace(withoutHookContext(line.Get("displayContent", "content").Text()))
	if strings.HasPrefix(text, "<session_context>") {
		_, folders, _ := strings.Cut(text, "**Workspace Directories:**\n  - ")
		first, _, _ := strings.Cut(folders, "\n")
		r.Cwd = cmp.Or(first, r.Cwd)
	}
	if _, rest, ok := strings.Cut(text, "<state_snapshot>"); ok && line.Get("displayContent") == nil {
		if summary, _, ok := strings.Cut(rest, "</state_snapshot>"); ok {
			err := r.emit(line, line.String("id"), contract.Step{Kind: contract.StepSummary, Text: strings.TrimSpace(summary)})
			r.Replaying = err == nil
			return err
		}
	}
	if text == "" || machineMade(text) {
		return nil
	}
	return r.emit(line, line.String("id"), contract.Step{Kind: contract.StepPrompt, Text: text})
}

func (r *reader) answer(line kit.Object) error {
	if text := line.String("content"); text != "" {
		if err := r.emit(line, line.String("id"), contract.Step{Kind: contract.StepMessage, Text: text}); err != nil {
			return err
		}
	}
	for item := range line.Get("toolCalls").Items() {
		call := item.Object()
		status := call.Get("status")
		if !status.Is("success") && !status.Is("error") && !status.Is("cancelled") {
			continue
		}
		if err := r.emit(line, call.String("id"), r.toolStep(call)); err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) toolStep(call kit.Object) contract.Step {
	tool := tools.Call(call.String("name"), bytes.Clone(call.Get("args")), r.Cwd)
	tool.ID = call.String("id")
	step := contract.Step{Kind: contract.StepTool, Tool: tool, Cwd: describe(tool, "", r.Cwd)}
	var response kit.Object
	for part := range call.Get("result").Items() {
		if response == nil {
			response = part.Object().Get("functionResponse").Object().Get("response").Object()
		}
	}
	// The prefix is what the client puts before an error that carried context.
	problem := strings.TrimPrefix(withoutHookContext(response.String("error")), "Tool result blocked: ")
	step.Failed = conclude(tool, withoutHookContext(response.String("output")), problem)
	tool.Unfinished = tool.Unfinished || call.Get("status").Is("cancelled")
	return step
}

func (r *reader) emit(line kit.Object, id string, step contract.Step) error {
	if id != "" && slices.Contains(r.Seen, id) {
		return nil
	}
	step.SessionID, step.Cwd = r.Session, cmp.Or(step.Cwd, r.Cwd)
	step.Time, _ = time.Parse(time.RFC3339, line.String("timestamp"))
	if err := r.visit(step); err != nil {
		return err
	}
	r.Seen = append(r.Seen[max(0, len(r.Seen)-maxSeen+1):], id)
	return nil
}
