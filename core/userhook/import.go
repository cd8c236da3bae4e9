package userhook

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"

	"github.com/ao/ao/contract"
	"github.com/ao/ao/core/dispatch"
	"github.com/ao/ao/internal/atomicfile"
	"github.com/ao/ao/internal/project"
)

// Import is a plan to adopt the hooks in clients' own settings, which stay as they are.
type Import struct {
	Hooks     []Adoption `json:"hooks"`
	Additions []Addition `json:"files"`
}

// Adoption is what becomes of one hook.
type Adoption struct {
	contract.SettingsHook
	// Result is "adopted", "present" if it was adopted before, or "skipped" for its Obstacle.
	Result string `json:"result"`
	// Name and Into are its name and its hooks file.
	Name string `json:"name,omitempty"`
	Into string `json:"into,omitempty"`
	Note string `json:"note,omitempty"`
}

// Addition is the text that goes at the end of one hooks file.
type Addition struct {
	File string `json:"file"`
	Text string `json:"text"`

	before []byte
	hooks  []*Hook
}

// PlanImport writes nothing. User hooks go to the user's file, and project and
// local hooks to the project's. obstacle gives the caller's own reason, if it
// has one, to leave a hook of a runtime where it is.
func (s *Set) PlanImport(obstacle func(runtime string, hook contract.SettingsHook) string) (*Import, error) {
	plan := &Import{Hooks: []Adoption{}, Additions: []Addition{}}
	for _, adapter := range s.adapters {
		dialect, ok := adapter.(contract.Dialect)
		if !ok {
			continue
		}
		format := adapter.Info().Name
		for _, original := range dialect.SettingsHooks(s.env.Host(), s.workTree) {
			if reason := obstacle(format, original); reason != "" {
				original.Obstacle = reason
			}
			adoption := Adoption{SettingsHook: original, Result: "skipped"}
			if original.Obstacle == "" {
				if err := s.adopt(plan, format, &adoption); err != nil {
					return nil, err
				}
			}
			plan.Hooks = append(plan.Hooks, adoption)
		}
	}
	plan.Additions = slices.DeleteFunc(plan.Additions, func(a Addition) bool { return a.Text == "" })
	return plan, nil
}

func (s *Set) adopt(plan *Import, format string, a *Adoption) error {
	target, err := s.additionFor(plan, a.Scope)
	if err != nil {
		return err
	}
	a.Into = target.File
	for _, h := range target.hooks {
		if h.format == format && h.matcher == a.Matcher && slices.Contains(h.Events, a.Event) && h.sameCommand(a.Script, a.Argv) {
			a.Result, a.Name = "present", h.Name
			return nil
		}
	}
	// A client allows a hook minutes unless told otherwise, so it gets all that ao can give.
	entry := adopted{Name: nameFor(a.SettingsHook, target.hooks), On: a.Event, Format: format, Matcher: a.Matcher, Run: a.Script, Timeout: time.Minute.Seconds()}
	if len(a.Argv) > 0 {
		entry.Run = a.Argv
	}
	if a.Timeout > 0 {
		entry.Timeout = a.Timeout
	}
	if budget := dispatch.Budget(a.Event); a.Timeout > budget.Seconds() {
		a.Note = fmt.Sprintf("under ao, all hooks of %s have %v together", a.Event, budget)
	}
	text, err := toml.Marshal(map[string][]adopted{"hook": {entry}})
	if err != nil {
		return fmt.Errorf("%s: %w", a.File, err)
	}
	hooks, problems := parser{target.File, a.Scope, s.adapters}.parse(text)
	if len(problems) > 0 {
		a.Into, a.Obstacle = "", problems[0].Text
		return nil
	}
	a.Result, a.Name = "adopted", entry.Name
	target.hooks, target.Text = append(target.hooks, hooks...), target.Text+"\n"+string(text)
	return nil
}

type adopted struct {
	Name    string         `toml:"name"`
	On      contract.Event `toml:"on"`
	Format  string         `toml:"format"`
	Matcher string         `toml:"matcher,omitempty"`
	Run     any            `toml:"run"`
	Timeout float64        `toml:"timeout"`
}

func (s *Set) additionFor(plan *Import, scope contract.Scope) (*Addition, error) {
	path := s.UserFile
	if scope != contract.ScopeUser {
		path = projectFile(s.workTree)
		// Through a link, a cloned project could have its hooks written into the user's file, which needs no trust.
		resolved, err := atomicfile.Resolve(path)
		if err != nil {
			return nil, err
		}
		if !project.Holds(project.Resolve(s.workTree), resolved) || resolved == project.Resolve(s.UserFile) {
			return nil, fmt.Errorf("%s leads to %s, which is not the project's own: remove the link, or pass --scope user", path, resolved)
		}
	}
	if i := slices.IndexFunc(plan.Additions, func(a Addition) bool { return a.File == path }); i >= 0 {
		return &plan.Additions[i], nil
	}
	data, err := readFile(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	hooks, problems := parser{path, scope, s.adapters}.parse(data)
	if len(problems) > 0 {
		return nil, fmt.Errorf("nothing was imported; first mend %s", problems[0])
	}
	if !utf8.Valid(data) {
		return nil, fmt.Errorf("%s: nothing was imported; first save the file as UTF-8", path)
	}
	plan.Additions = append(plan.Additions, Addition{File: path, before: data, hooks: hooks})
	return &plan.Additions[len(plan.Additions)-1], nil
}

// nameFor names a hook after its script, or else its event.
func nameFor(hook contract.SettingsHook, taken []*Hook) string {
	base := strings.ToLower(string(hook.Event))
	script := regexp.MustCompile(`([\w-]+)\.(?:sh|bash|py|js|mjs|ts|rb|pl|ps1)\b`)
	if found := script.FindStringSubmatch(hook.Script + strings.Join(hook.Argv, " ")); found != nil {
		base = found[1]
	}
	name := base
	for n := 2; slices.ContainsFunc(taken, func(h *Hook) bool { return h.Name == name }); n++ {
		name = fmt.Sprintf("%s-%d", base, n)
	}
	return name
}

// Apply appends to the hooks files. It grants no trust, so a project's file
// that it changes does not run until it is trusted.
func (i *Import) Apply() error {
	for _, addition := range i.Additions {
		if err := addition.apply(); err != nil {
			return fmt.Errorf("%s: %w", addition.File, err)
		}
	}
	return nil
}

func (a Addition) apply() error {
	if now, err := readFile(a.File); err != nil {
		return err
	} else if !bytes.Equal(now, a.before) {
		return errors.New("it changed meanwhile; import again")
	}
	text := a.Text
	switch {
	case len(a.before) == 0:
		text = strings.TrimPrefix(text, "\n")
	case !bytes.HasSuffix(a.before, []byte("\n")):
		text = "\n" + text
	}
	if bytes.Contains(a.before, []byte("\r\n")) {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	if len(a.before)+len(text) > maxFile {
		return fmt.Errorf("it would grow past the limit of %d MiB", maxFile>>20)
	}
	if err := os.MkdirAll(filepath.Dir(a.File), 0o755); err != nil {
		return err
	}
	// Commands from private settings may hold keys.
	return atomicfile.Write(a.File, append(slices.Clip(a.before), text...), 0o600)
}
