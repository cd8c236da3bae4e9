package edit_test

import (
	"fmt"
	"slices"
	"strings"

	"pgregory.net/rapid"
)

// sample is a generated document with LF line ends, and the places in it that
// can take a new member or element.
type sample struct {
	t       *rapid.T
	unit    string // one level of indentation; empty for a one-line file
	objects [][]string
	arrays  [][]string
}

func pick[T any](t *rapid.T, choices ...T) T { return rapid.SampledFrom(choices).Draw(t, "pick") }

func upTo(t *rapid.T, n int) int { return rapid.IntRange(0, n).Draw(t, "count") }

func with(path []string, keys ...string) []string { return slices.Concat(path, keys) }

func (s *sample) jsonValue(path []string, indent string) string {
	switch choice := upTo(s.t, 3); {
	case choice == 0 && len(path) < 3:
		return s.jsonList(path, indent, "{}")
	case choice == 1 && len(path) < 3:
		return s.jsonList(path, indent, "[]")
	case choice == 2:
		s.objects = append(s.objects, path)
		return "null"
	}
	return pick(s.t, "1.50", "1E3", "true", `"// not a comment, ]"`, `"\u00e9\""`)
}

func (s *sample) jsonList(path []string, indent, brackets string) string {
	if brackets == "{}" {
		s.objects = append(s.objects, path)
	} else {
		s.arrays = append(s.arrays, path)
	}
	lead, end, comments := pick(s.t, "", " "), pick(s.t, "", " "), []string{"", "", " /* c, */"}
	if s.unit != "" {
		lead, end, comments = "\n"+indent+s.unit, "\n"+indent, append(comments, " // c ", " ", "\n", "\n"+indent+s.unit+"// d")
	}
	n, text := upTo(s.t, 3), ""
	if len(path) == 0 {
		n++ // The root's first member shows the style.
	}
	for i := range n {
		key, name := fmt.Sprint(i), ""
		if brackets == "{}" {
			key, name = "k"+key, `"k`+key+pick(s.t, `": `, `":`)
		}
		text += lead + name + s.jsonValue(with(path, key), indent+s.unit)
		if i < n-1 || upTo(s.t, 3) == 0 {
			text += ","
		}
		text += pick(s.t, comments...)
	}
	if n == 0 {
		return brackets[:1] + pick(s.t, "", " ", end, " /* c */ ", pick(s.t, comments...)+end) + brackets[1:]
	}
	return brackets[:1] + text + end + brackets[1:]
}

func (s *sample) json() string {
	s.unit = pick(s.t, "", "\t", "  ", "    ")
	return s.jsonList(nil, "", "{}")
}

func (s *sample) tomlKeys(table []string) string {
	text := ""
	for i := range upTo(s.t, 3) {
		key := fmt.Sprint("k", i)
		text += pick(s.t, "", "", "\n", "# c\n") + s.unit + key
		if upTo(s.t, 1) == 0 {
			s.objects = append(s.objects, with(table, key))
			text += pick(s.t, ".a = 1", " . 'a'.b=1", " = {}", " = { }", " = {a=1}", " = { a = 1, b.c = [2] }", " = {\n  a = 1, # c\n}")
		} else {
			text += pick(s.t, " = 0x1F", "=1979-05-27 07:32:00Z", " = '''\n[t0]\n# x'''", " = [\n[1], # c\n]", ` = "#"`, " = -inf")
		}
		text += pick(s.t, "", " ", " # c") + "\n"
	}
	return text
}

func (s *sample) toml() string {
	s.unit, s.objects = pick(s.t, "", "\t", "  "), [][]string{nil}
	text := s.tomlKeys(nil)
	for i := range upTo(s.t, 3) {
		name := fmt.Sprint("t", i)
		path, header := []string{name}, "[ "+name+" ]"
		switch upTo(s.t, 3) {
		case 0:
			s.objects = append(s.objects, []string{"group"})
			path, header = []string{"group", name}, `[group."`+name+`"]`
		case 1:
			path, header = []string{name, "0"}, "[["+name+"]]"
		}
		s.objects = append(s.objects, path)
		text += pick(s.t, "", "\n", "\n# c\n", "# c\n\n") + header + pick(s.t, "", " # c") + "\n" + s.tomlKeys(path)
		if slices.Contains(path, "0") {
			text += pick(s.t, "", header+"\n")
		}
	}
	return strings.TrimSuffix(text+pick(s.t, "", "\n", "# end\n"), "\n")
}

func (s *sample) markdown() string {
	s.objects = [][]string{nil}
	lines := make([]string, upTo(s.t, 6))
	for i := range lines {
		lines[i] = pick(s.t, "", " ", "# Title", "text", "```", "~~~ go", "`<!-- ao:end new0 -->`", "    ```")
	}
	return strings.Join(lines, "\n")
}
