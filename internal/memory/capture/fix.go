package capture

import (
	"fmt"
	"path"
	"slices"
	"strings"
)

const (
	// smallChange is the most actions that can be taken for the fix of an
	// error which the session never saw and which names none of their files.
	smallChange = 4
	// shownActions is how many actions a fix spells out.
	shownActions = 3

	fixLabel   = "\nFix: "
	triedLabel = "\nAn earlier fix did not hold: "
	passLabel  = "\nThen passed: "
)

// netWork drops edits that were taken back and commands that were repeated,
// and the commands of unknown effect when something surer was done.
func netWork(work []Action) []Action {
	sure := slices.ContainsFunc(work, func(a Action) bool { return !a.Unsure })
	var net []Action
	for _, a := range work {
		i := slices.IndexFunc(net, func(b Action) bool {
			return a.File == b.File && a.Command == b.Command && (a.Old == b.New || a.Old == b.Old && a.New == b.New)
		})
		switch {
		case a.Unsure && sure:
		case i < 0:
			net = append(net, a)
		case a.New == net[i].Old && a.New != a.Old:
			net = slices.Delete(net, i, i+1)
		default:
			net[i].New = a.New
		}
	}
	return net
}

// names reports whether an error's text points at the file that a changed.
func (a Action) names(text string) bool {
	return a.File != "" && strings.Contains(text, path.Base(a.File))
}

// bearing ranks an action by how plainly it has to do with an error.
func (a Action) bearing(cause string) (rank int) {
	if a.names(cause) {
		rank++
	}
	change := a.Old + " " + a.New + " " + a.Command
	for word := range strings.FieldsFuncSeq(cause[strings.Index(cause, ": ")+1:], notIdentifier) {
		if len(word) > 3 && strings.Contains(change, word) {
			return rank + 2
		}
	}
	return rank
}

func (a Action) String() string {
	switch {
	case a.File == "":
		return "ran `" + a.Command + "`"
	case a.Old != "" && a.New != "":
		return fmt.Sprintf("in %s changed `%s` to `%s`", a.File, a.Old, a.New)
	case a.New != "":
		return fmt.Sprintf("in %s added `%s`", a.File, a.New)
	case a.Old != "":
		return fmt.Sprintf("in %s removed `%s`", a.File, a.Old)
	}
	return "changed " + a.File
}

func filesOf(work []Action) (files []string) {
	for _, a := range work {
		if a.File != "" && !slices.Contains(files, a.File) {
			files = append(files, a.File)
		}
	}
	return files
}

func (f Failure) heading() string { return "`" + f.Command + "` failed: " + f.Cause }

// fixedText adds to an error's heading what was done, the most telling first, and what then passed.
func fixedText(heading string, work []Action, by string) string {
	_, cause, _ := strings.Cut(heading, "` failed: ")
	work = slices.Clone(work)
	if len(work) > shownActions {
		slices.SortStableFunc(work, func(a, b Action) int { return b.bearing(cause) - a.bearing(cause) })
	}
	shown, rest := work[:min(len(work), shownActions)], work[min(len(work), shownActions):]
	var parts []string
	for _, a := range shown {
		parts = append(parts, a.String())
	}
	if others := slices.DeleteFunc(filesOf(rest), func(f string) bool { return slices.Contains(filesOf(shown), f) }); len(others) > 0 {
		parts = append(parts, "also changed "+list(others, 4))
	} else if len(rest) > 0 {
		parts = append(parts, fmt.Sprintf("and %d more", len(rest)))
	}
	return heading + fixLabel + strings.Join(parts, "; ") + passLabel + "`" + by + "`"
}

// reopenedText keeps a fix that failed as a warning.
func reopenedText(text string) string {
	text, _, _ = strings.Cut(text, passLabel)
	return strings.Replace(text, fixLabel, triedLabel, 1)
}
