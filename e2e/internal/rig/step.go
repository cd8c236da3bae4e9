//go:build e2e

package rig

// Kind says what a [Step] does.
type Kind int

// The kinds of step. Those from KindShell on are rendered by [Client.Calls].
const (
	KindSay Kind = iota
	KindError
	KindCompute
	KindCall
	KindShell
	KindRead
	KindWrite
	KindEdit
	KindMCP
	KindSubagent
)

// Step is a move of the scripted model that means the same in every client.
// Paths may be relative to the project.
type Step struct {
	Kind Kind
	// Text is what is said, the command, the new text of a file, or a subagent's task.
	Text      string
	Path, Old string
	// Server and Tool name what is called, with Args.
	Server, Tool string
	Args         Args

	status, tokens int
	compute        func(Request) Step
	script         []Step
}

// Say ends the turn with a message.
func Say(text string) Step { return Step{Kind: KindSay, Text: text} }

// Shell runs a command.
func Shell(command string) Step { return Step{Kind: KindShell, Text: command} }

// ShellIn runs a command in another folder. Only Codex's calls pass the folder on.
func ShellIn(dir, command string) Step { return Step{Kind: KindShell, Path: dir, Text: command} }

// Read reads a file, through the shell in a client that has no tool for it.
func Read(path string) Step { return Step{Kind: KindRead, Path: path} }

// Write creates a file.
func Write(path, text string) Step { return Step{Kind: KindWrite, Path: path, Text: text} }

// Edit replaces text in a file, reading it first in a client that insists.
func Edit(path, old, replacement string) Step {
	return Step{Kind: KindEdit, Path: path, Old: old, Text: replacement}
}

// Call calls a tool by the client's own name for it.
func Call(tool string, args Args) Step { return Step{Kind: KindCall, Tool: tool, Args: args} }

// MCP calls a tool of an MCP server.
func MCP(server, tool string, args Args) Step {
	return Step{Kind: KindMCP, Server: server, Tool: tool, Args: args}
}

// Subagent hands a task to a subagent, which follows its own script, and waits
// for it. The task gains a last word by which its requests are recognised.
func Subagent(task string, script ...Step) Step {
	return Step{Kind: KindSubagent, Text: task, script: script}
}

// APIError answers with an HTTP error. As a script's last step, it also
// answers the client's retries.
func APIError(status int) Step { return Step{Kind: KindError, status: status} }

// Compute chooses a step once the request is known. It runs on the server's
// goroutine while the client waits, so it may also change files or run ao.
func Compute(choose func(Request) Step) Step { return Step{Kind: KindCompute, compute: choose} }

// Tokens has the step report a request of n tokens. Near the model's window,
// that makes the client compact before its next request.
func (s Step) Tokens(n int) Step {
	s.tokens = n
	return s
}
