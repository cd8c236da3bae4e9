package adaptertest

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ao/ao/contract"
)

// awkward is text that survives only correct quoting.
const awkward = "it's \"<b>\" & \\ $HOME\nnaïve 日本語"

func (c *checker) payloads(pattern string) {
	if pattern == "" {
		_, hasClient := c.adapter.(contract.Installer)
		c.want(!hasClient, "Fixtures.Payloads is empty, though the runtime has a client")
		return
	}
	table, covered := c.adapter.Capabilities(""), map[contract.Event]bool{}
	c.eachFile(pattern, func(file string, payload []byte) {
		name, _, _ := strings.Cut(strings.TrimSuffix(file, filepath.Ext(file)), "-")
		event, ok := eventNamed(table, name)
		if !ok {
			return
		}
		covered[event] = true
		in, err := c.adapter.Decode(c.call(event, payload))
		if !errors.Is(err, contract.ErrIgnore) && c.ok("Decode", err) {
			covered[in.Event] = true
			c.input(in)
		}
	})
	c.eachNative(func(event contract.Event, _ contract.Capability) {
		c.want(covered[event] || !event.Canonical(), "no payload was recorded for it")
	})
}

func eventNamed(table contract.Capabilities, name string) (contract.Event, bool) {
	if table.Of(contract.Event(name)).Support == contract.Native {
		return contract.Event(name), true
	}
	for _, event := range slices.Sorted(maps.Keys(table.Events)) {
		if table.Events[event].Name == name {
			return event, true
		}
	}
	return "", false
}

// input checks what was decoded from a good payload.
func (c *checker) input(in contract.Input) {
	c.want(in.Version == contract.InputVersion && in.Runtime == c.adapter.Info().Name, "Version or Runtime is not set")
	c.want(c.adapter.Capabilities("").Of(in.Event).Support != contract.Unsupported, "it decodes to %q, which the table lacks", in.Event)
	c.want(json.Valid(in.Raw), "Raw is not the payload")
	c.want(in.SessionID != "", "SessionID is empty")
	c.want(absolute(in.Cwd), "Cwd %q is not absolute", in.Cwd)
	if !hasTool(in.Event) || !c.want(in.Tool != nil, "Tool is missing") {
		return
	}
	tool := in.Tool
	c.want(slices.Contains(contract.ToolKinds(), tool.Kind) && tool.Name != "", "the tool has kind %q and name %q", tool.Kind, tool.Name)
	c.want(tool.Kind != contract.ToolShell || tool.Command != "", "a shell tool has no Command")
	c.want(tool.Kind != contract.ToolEdit || len(tool.Paths) > 0, "an edit has no Paths")
	for _, name := range tool.Paths {
		c.want(absolute(name), "the path %q is not absolute", name)
	}
	c.want(in.Event != contract.PostToolUse || tool.ExitCode == nil || *tool.ExitCode == 0, "a failed command is PostToolUse")
	if in.Event == contract.PostToolUseFailure && c.want(in.Error != "", "a failure has no Error") && tool.ExitCode != nil {
		c.want(strings.HasPrefix(in.Error, fmt.Sprint("Exit code ", *tool.ExitCode)), "the Error %q does not start with the exit code", in.Error)
	}
}

// absolute accepts a Unix path everywhere, as fixtures travel between systems.
func absolute(name string) bool { return path.IsAbs(name) || filepath.IsAbs(name) }

func hasTool(event contract.Event) bool {
	return event == contract.PreToolUse || event == contract.PostToolUse || event == contract.PostToolUseFailure
}

// described returns inputs for an event, one for each kind of tool that every client has.
func described(event contract.Event) []contract.Input {
	in := contract.Input{Event: event, SessionID: "session-1", Cwd: "/home/user/my project"}
	switch event {
	case contract.UserPromptSubmit:
		in.Prompt = awkward
	case contract.SubagentStart, contract.SubagentStop, contract.TeammateIdle:
		in.Agent = &contract.Agent{ID: "agent-1", Type: "helper"}
	case contract.TaskCreated, contract.TaskCompleted:
		in.Task = &contract.Task{ID: "1", Subject: awkward}
	case contract.PostToolUseFailure, contract.StopFailure:
		in.Error = "it went wrong"
	}
	if !hasTool(event) {
		return []contract.Input{in}
	}
	file := in.Cwd + "/a file.txt"
	shell, edit := in, in
	shell.Tool = &contract.Tool{Kind: contract.ToolShell, Command: "echo " + awkward}
	edit.Tool = &contract.Tool{Kind: contract.ToolEdit, Paths: []string{file}, Changes: []contract.Change{{Path: file, Old: "41", New: "42"}}}
	return []contract.Input{shell, edit}
}

// gist is the part of an input that filters and guards go by.
func gist(in contract.Input) string {
	text := fmt.Sprintf("%s in session %q at %q", in.Event, in.SessionID, in.Cwd)
	if in.Event == contract.UserPromptSubmit {
		text += fmt.Sprintf(" with prompt %q", in.Prompt)
	}
	if in.Tool != nil {
		text += fmt.Sprintf(" with %s tool %q on %q", in.Tool.Kind, in.Tool.Command, in.Tool.Paths)
	}
	return text
}

func (c *checker) samples() {
	c.eachNative(func(event contract.Event, _ contract.Capability) {
		for _, want := range described(event) {
			payload, err := c.adapter.Sample(want)
			if !c.ok("Sample", err) {
				continue
			}
			if got, err := c.adapter.Decode(c.call(event, payload)); c.ok("Decode", err) {
				c.want(gist(got) == gist(want), "a sample of %s decodes to %s", gist(want), gist(got))
				c.input(got)
			}
		}
	})
}

func (c *checker) badPayloads() {
	c.eachNative(func(event contract.Event, _ contract.Capability) {
		sample, _ := c.adapter.Sample(described(event)[0])
		for _, payload := range []string{"{", "[]", `"text"`, "\x00\xff", string(sample[:len(sample)/2]), strings.Repeat(`{"a":`, 20000)} {
			_, err := c.adapter.Decode(c.call(event, []byte(payload)))
			c.want(err != nil, "Decode accepts %.30q", payload)
		}
		c.survives(event, nil)
		c.survives(event, []byte("{}"))
		var fields map[string]json.RawMessage
		_ = json.Unmarshal(sample, &fields) // samples reports a bad one
		for _, key := range slices.Sorted(maps.Keys(fields)) {
			for _, value := range []string{"null", "7", `""`, "[]", "[null]", "{}"} {
				changed := maps.Clone(fields)
				changed[key] = json.RawMessage(value)
				payload, _ := json.Marshal(changed)
				c.in(key+" is "+value, func() { c.survives(event, payload) })
			}
		}
	})
}

// survives takes an odd payload as far as the adapter lets it go. A panic there
// would cost the user's guards their say.
func (c *checker) survives(event contract.Event, payload []byte) {
	call := c.call(event, payload)
	if claimer, ok := c.adapter.(contract.Claimer); ok {
		claimer.Claims(call)
	}
	in, err := c.adapter.Decode(call)
	if err != nil {
		return
	}
	_, err = json.Marshal(in)
	c.ok("encoding the Input", err)
	if deriver, ok := c.adapter.(contract.Deriver); ok {
		events, _ := deriver.Derive(in, "not a memo")
		c.want(len(events) > 0 && events[len(events)-1].SessionID == in.SessionID, "Derive does not end with the event that it was given")
	}
	_, _ = c.adapter.Encode(call, reply(c.adapter.Capabilities("").Of(event).Can))
}

// claims checks that Claude Code's own calls stay Claude Code's, even when it
// runs in a terminal of the other client and has inherited its variables.
func (c *checker) claims(claimer contract.Claimer) {
	payload := `{"session_id":"1","transcript_path":"/t.jsonl","cwd":"/","hook_event_name":"SessionStart","source":"startup"}`
	for _, getenv := range []func(string) string{noEnv, func(string) string { return "1" }} {
		call := contract.Call{Runtime: "claude", Event: contract.SessionStart, Payload: []byte(payload), Getenv: getenv}
		c.want(!claimer.Claims(call), "it claims a call from another client")
	}
}
