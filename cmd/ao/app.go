package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/term"

	"github.com/ao/ao/internal/machine"
)

// exitStatus ends ao with that status and no message.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// errReported fails a command whose output has already said why.
const errReported = exitStatus(1)

// app is what every command is given: its surroundings and its streams.
type app struct {
	env machine.Env
	// self is the name that this process was started by.
	self           string
	stdin          io.Reader
	stdout, stderr io.Writer
	// restartable is set when this executable is ao, and may be started again for
	// background work. A test binary started so would run its tests, without end.
	restartable bool
	// json is the --json flag.
	json bool
}

// report prints a command's result: value under --json, else what text prints.
func (a *app) report(value any, text func()) error {
	if !a.json {
		text()
		return nil
	}
	encoder := json.NewEncoder(a.stdout)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

func (a *app) printf(format string, args ...any) { fmt.Fprintf(a.stdout, format, args...) }

// warnf tells the person something without disturbing the result on stdout.
func (a *app) warnf(format string, args ...any) {
	fmt.Fprintf(a.stderr, "ao: "+format+"\n", args...)
}

// confirm asks a yes-or-no question. Without a terminal it fails and names the flag to pass.
func (a *app) confirm(question string) error {
	if !isTerminal(a.stdin) {
		return errors.New("nothing was changed: there is no terminal to ask on, so pass --yes to go ahead")
	}
	fmt.Fprintf(a.stderr, "%s [y/N] ", question)
	answer, _ := bufio.NewReader(a.stdin).ReadString('\n')
	if answer = strings.ToLower(strings.TrimSpace(answer)); answer != "y" && answer != "yes" {
		return errors.New("cancelled: nothing was changed")
	}
	return nil
}

// style is an ANSI graphic rendition.
type style string

const (
	bold   style = "1"
	dim    style = "2"
	red    style = "31"
	green  style = "32"
	yellow style = "33"
)

// paint styles text for stdout when that is a terminal and NO_COLOR is unset.
func (a *app) paint(s style, text string) string {
	if a.env.Get("NO_COLOR") != "" || a.env.Get("TERM") == "dumb" || !isTerminal(a.stdout) {
		return text
	}
	return "\x1b[" + string(s) + "m" + text + "\x1b[0m"
}

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// count writes "1 file" or "2 files".
func count(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", n, many)
}
