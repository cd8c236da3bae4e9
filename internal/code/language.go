package code

import (
	"path"
	"slices"
	"strings"
)

// language is as much syntax as it takes to tell code from comments and strings.
type language struct {
	// family groups the languages that call each other.
	family string
	// comment starts a comment that ends with the line. Where it is "//", /* */ is one too.
	comment string
	// quotes are the characters that open a string.
	quotes string
}

func isGo(name string) bool { return path.Ext(name) == ".go" }

// languageOf returns the zero language for a file that is not indexed.
func languageOf(name string) language {
	switch ext := strings.ToLower(path.Ext(name)); ext {
	case ".go":
		return language{family: "go"}
	case ".py", ".pyi":
		return language{"python", "#", `"'`}
	case ".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs":
		return language{"js", "//", "\"'`"}
	case ".c", ".h", ".cc", ".cpp", ".cxx", ".hh", ".hpp":
		return language{"c", "//", `"'`}
	case ".java", ".kt", ".kts":
		return language{"jvm", "//", `"'`}
	case ".cs", ".php", ".rs", ".swift":
		return language{ext[1:], "//", `"'`}
	case ".rb":
		return language{"ruby", "#", `"'`}
	case ".sh", ".bash":
		return language{"shell", "#", `"'`}
	case ".lua":
		return language{"lua", "--", `"'`}
	}
	return language{}
}

// explicit reports whether the family names what it imports and writes self or this before a member.
func (l language) explicit() bool { return l.family == "python" || l.family == "js" }

func isTestFile(name string) bool {
	base := path.Base(name)
	stem := strings.TrimSuffix(base, path.Ext(base))
	return strings.HasPrefix(stem, "test_") ||
		slices.ContainsFunc([]string{"_test", ".test", "_spec", ".spec", "Test", "Tests"}, func(end string) bool { return strings.HasSuffix(stem, end) }) ||
		slices.ContainsFunc(strings.Split(path.Dir(name), "/"), func(dir string) bool { return dir == "test" || dir == "tests" || dir == "__tests__" })
}

// mask blanks comments and the text of strings, and keeps every offset. Code
// interpolated into a template or an f-string stays.
func (l language) mask(text string) string {
	m := masker{language: l, text: text, out: []byte(text)}
	m.code(0, 0)
	return string(m.out)
}

type masker struct {
	language
	text string
	out  []byte
}

func (m *masker) blank(from, to int) int {
	to = min(to, len(m.out))
	for i := from; i < to; i++ {
		if m.out[i] != '\n' {
			m.out[i] = ' '
		}
	}
	return to
}

// past returns the offset after the next mark, or the end of the text.
func (m *masker) past(from int, mark string) int {
	if at := strings.Index(m.text[from:], mark); at >= 0 {
		return from + at + len(mark)
	}
	return len(m.text)
}

// code runs to the end of the text or, inside a string, to the brace that closes the interpolation.
func (m *masker) code(at, nesting int) int {
	for braces := 0; at < len(m.text); {
		rest := m.text[at:]
		switch c := rest[0]; {
		case strings.HasPrefix(rest, m.comment) && (nesting == 0 || m.family == "js") && (at == 0 || m.text[at-1] != '$'):
			at = m.blank(at, m.past(at, "\n"))
		case m.comment == "//" && strings.HasPrefix(rest, "/*"):
			at = m.blank(at, m.past(at+2, "*/"))
		case c == '\\':
			at += 2 // in a regexp literal, \/ and \` open nothing
		case strings.IndexByte(m.quotes, c) >= 0 && !m.lifetime(rest) && !m.apostrophe(at):
			at = m.quoted(at, nesting)
		case c == '}' && braces == 0 && nesting > 0:
			return at + 1
		default:
			braces += strings.Count(rest[:1], "{") - strings.Count(rest[:1], "}")
			at++
		}
	}
	return len(m.text)
}

// lifetime tells Rust's 'a from its 'a'.
func (m *masker) lifetime(rest string) bool {
	return m.family == "rs" && rest[0] == '\'' && len(rest) > 2 && rest[1] != '\\' && rest[2] != '\''
}

// apostrophe tells the one in JSX's <b>It's {due()}</b> from the start of a string.
func (m *masker) apostrophe(at int) bool {
	before := m.text[:at]
	word := before[len(strings.TrimRightFunc(before, isWordRune)):]
	return m.family == "js" && m.text[at] == '\'' && word != "" && !slices.Contains([]string{"from", "import", "return", "case", "typeof", "else"}, word)
}

// quoted blanks the string that opens at start. One left open ends with its
// line, so that an apostrophe in a regexp costs no more than that.
func (m *masker) quoted(start, nesting int) int {
	quote := m.text[start : start+1]
	if triple := strings.Repeat(quote, 3); m.family != "js" && strings.HasPrefix(m.text[start:], triple) {
		quote = triple
	}
	opener := m.interpolation(start)
	for at := start + len(quote); at < len(m.text); {
		switch rest := m.text[at:]; {
		case rest[0] == '\\' || opener == "{" && strings.HasPrefix(rest, "{{"):
			at = m.blank(at, at+2)
		case strings.HasPrefix(rest, quote):
			return m.blank(at, at+len(quote))
		case rest[0] == '\n' && len(quote) == 1 && quote != "`":
			return at
		case opener != "" && nesting < maxNesting && strings.HasPrefix(rest, opener):
			at = m.code(m.blank(at, at+len(opener)), nesting+1)
			m.blank(at-1, at)
		default:
			at = m.blank(at, at+1)
		}
	}
	return len(m.text)
}

// interpolation returns what opens code inside the string at start.
func (m *masker) interpolation(start int) string {
	before := m.text[:start]
	prefix := strings.ToLower(before[len(strings.TrimRightFunc(before, isWordRune)):])
	switch {
	case m.text[start] == '`':
		return "${"
	case m.family == "python" && (prefix == "f" || prefix == "rf" || prefix == "fr"):
		return "{"
	case m.family == "ruby" && m.text[start] == '"':
		return "#{"
	}
	return ""
}
