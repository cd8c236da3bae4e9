package main

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/ao/ao/contract"
)

// call is one row of the table: a hook call of some shape.
type call struct {
	name string
	in   contract.Input
	// want is text that the answer should hold.
	want string
	// writes is set if the call may leave a process behind to flush the store.
	writes bool
}

func shellTool(id, command, output string) *contract.Tool {
	return &contract.Tool{Kind: contract.ToolShell, ID: id, Command: command, Output: output}
}

func editTool(dir, id, text string) *contract.Tool {
	path := filepath.Join(dir, id+".go")
	return &contract.Tool{Kind: contract.ToolEdit, ID: id, Paths: []string{path}, Changes: []contract.Change{{Path: path, New: text}}}
}

// ordinary is a turn as sessions are full of them.
func ordinary(c *corpus, dir string) []call {
	prompt, start := c.prompt()
	failure := "./main.go:3:1: undefined: " + strings.ReplaceAll(c.words(3), " ", "")
	return []call{
		{name: "SessionStart", in: contract.Input{Event: contract.SessionStart, Source: contract.SourceStartup}},
		{name: "UserPromptSubmit", in: contract.Input{Event: contract.UserPromptSubmit, Prompt: prompt}, want: start},
		{name: "PreToolUse", in: contract.Input{Event: contract.PreToolUse, Tool: shellTool("a", "go test ./...", "")}},
		{name: "PostToolUse", in: contract.Input{Event: contract.PostToolUse, Tool: shellTool("a", "go test ./...", strings.Repeat("ok  \texample.com/pkg\t0.01s\n", 20))}},
		{name: "PreToolUse, first edit of a file", in: contract.Input{Event: contract.PreToolUse, Tool: editTool(dir, "b", c.words(50))}},
		{name: "PostToolUse, edit", in: contract.Input{Event: contract.PostToolUse, Tool: editTool(dir, "b", c.words(50))}},
		{name: "PostToolUseFailure", in: contract.Input{Event: contract.PostToolUseFailure, Tool: shellTool("c", "go build ./...", failure), Error: failure}, writes: true},
		{name: "Stop", in: contract.Input{Event: contract.Stop, LastMessage: c.words(60)}, writes: true},
	}
}

func toolCalls(c *corpus, dir string) []call {
	calls := ordinary(c, dir)[2:4]
	for i := range calls {
		calls[i].name += fmt.Sprintf(", %d rules", ruleCount)
	}
	return calls
}

func huge(c *corpus, dir string) []call {
	text := strings.Repeat(c.words(14)+"\n", 1<<18)[:10<<20]
	return []call{
		{name: "UserPromptSubmit, 100 KB", in: contract.Input{Event: contract.UserPromptSubmit, Prompt: c.words(25_000)[:100<<10]}},
		{name: "PreToolUse, 10 MB written", in: contract.Input{Event: contract.PreToolUse, Tool: editTool(dir, "d", text)}},
		{name: "PostToolUse, 10 MB of output", in: contract.Input{Event: contract.PostToolUse, Tool: shellTool("e", "make", text)}},
	}
}
