package contract

import "encoding/json"

// Dialect is an adapter that lets hooks written for its client run on every
// runtime. A user hook picks it with `format = "<runtime>"`.
type Dialect interface {
	// Payloads returns what the client would send a hook that has this matcher,
	// had the event been its own: nothing if the matcher does not apply, and one
	// payload a file for an edit of several. It fails for a matcher that it
	// cannot evaluate, whatever the event.
	Payloads(in Input, matcher string) ([]json.RawMessage, error)
	// Variables returns the environment that the client adds for its hooks.
	Variables(project string) map[string]string
	// ReadAnswer interprets a hook's exit status and output as the client would.
	// A grant of permission is dropped.
	ReadAnswer(in Input, status int, stdout, stderr []byte) (Reply, error)
	// SettingsHooks lists the hooks in the client's settings for the user and
	// for a project. A file that cannot be read is one entry with an Obstacle.
	SettingsHooks(host Host, project string) []SettingsHook
}

// SettingsHook is a hook in a client's own settings.
type SettingsHook struct {
	File    string `json:"file"`
	Scope   Scope  `json:"scope"`
	Event   Event  `json:"event,omitempty"`
	Matcher string `json:"matcher,omitempty"`
	// Script is a command line for the shell, and Argv one for use without it.
	Script string   `json:"script,omitempty"`
	Argv   []string `json:"argv,omitempty"`
	// Timeout is in seconds, and zero if none is set.
	Timeout float64 `json:"timeout,omitempty"`
	// Obstacle says why ao could not run this hook as the client does.
	Obstacle string `json:"obstacle,omitempty"`
	// Dormant is set if the session that the Host's environment belongs to has
	// not loaded File.
	Dormant bool `json:"-"`
}

// Borrower is an adapter whose client also runs hooks from another runtime's
// settings. ao leaves out its own copy of such a hook, so that it runs once.
type Borrower interface {
	// Borrows reports whether the client runs this hook of that runtime.
	Borrows(host Host, runtime string, hook SettingsHook) bool
}
