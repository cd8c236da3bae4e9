package code

import (
	"fmt"
	"strings"
)

// String is the report as people and models read it.
func (r Report) String() string {
	var out strings.Builder
	if r.Unchanged {
		fmt.Fprintf(&out, "Nothing has changed in %s.\n", r.Root)
	} else {
		fmt.Fprintf(&out, "Indexed %s: %d read, %d removed.\n", r.Root, r.Read, r.Removed)
	}
	fmt.Fprintf(&out, "Files: %d. Symbols: %d.", r.Files, r.Symbols)
	if r.Skipped > 0 {
		fmt.Fprintf(&out, " Passed over as binary, minified, unreadable or over 1 MiB: %d.", r.Skipped)
	}
	out.WriteString("\n")
	writeNotes(&out, r.Notes)
	return out.String()
}

// String is the answer as people and models read it.
func (a Answer) String() string {
	var out strings.Builder
	for _, d := range a.Definitions {
		fmt.Fprintf(&out, "%s %s  %s:%d-%d\n", d.Kind, d.Name, d.File, d.Line, d.EndLine)
	}
	if len(a.Definitions) > 0 && len(a.Callers)+len(a.Tests) == 0 {
		out.WriteString("No callers in the index.\n")
	}
	writeReferences(&out, "Callers", a.Callers, func(r Reference) int { return r.At })
	writeReferences(&out, "Callees", a.Callees, func(r Reference) int { return r.Line })
	writeReferences(&out, "Tests", a.Tests, func(r Reference) int { return r.At })
	for _, line := range a.Lines {
		in := ""
		if line.In != "" {
			in = " (" + line.In + ")"
		}
		fmt.Fprintf(&out, "%s:%d%s: %s\n", line.File, line.Line, in, line.Text)
	}
	if a.Omitted > 0 {
		fmt.Fprintf(&out, "%d more left out; raise the limit or narrow the question.\n", a.Omitted)
	}
	if len(a.Definitions)+len(a.Lines) == 0 {
		out.WriteString("Nothing found.\n")
	}
	writeNotes(&out, a.Notes)
	return out.String()
}

func writeReferences(out *strings.Builder, title string, references []Reference, line func(Reference) int) {
	if len(references) > 0 {
		out.WriteString(title + ":\n")
	}
	for _, r := range references {
		fmt.Fprintf(out, "  %s  %s:%d", r.Name, r.File, line(r))
		if r.Depth > 1 {
			fmt.Fprintf(out, "  via %s", r.Via)
		}
		if r.Match != Exact {
			fmt.Fprintf(out, "  [%s]", r.Match)
		}
		out.WriteString("\n")
	}
}

func writeNotes(out *strings.Builder, notes []string) {
	for _, note := range notes {
		out.WriteString("Note: " + note + "\n")
	}
}
