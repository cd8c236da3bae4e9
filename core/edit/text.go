package edit

import "strings"

const (
	spaces     = " \t"
	whitespace = " \t\r\n"
)

// span is a range of byte offsets.
type span struct{ start, end int }

func (s span) of(src string) string { return src[s.start:s.end] }

func (s span) replace(src, text string) string { return src[:s.start] + text + src[s.end:] }

func insert(src string, at int, text string) string { return src[:at] + text + src[at:] }

func blank(s string) bool { return strings.Trim(s, whitespace) == "" }

// newline returns the line end of the first line.
func newline(src string) string {
	if strings.HasSuffix(src[:lineEnd(src, 0)], "\r\n") {
		return "\r\n"
	}
	return "\n"
}

// withNewline gives text the line end eol.
func withNewline(text, eol string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\n", eol)
}

func lineStart(src string, at int) int { return strings.LastIndexByte(src[:at], '\n') + 1 }

// lineEnd returns the start of the next line.
func lineEnd(src string, at int) int {
	if i := strings.IndexByte(src[at:], '\n'); i >= 0 {
		return at + i + 1
	}
	return len(src)
}

// lineBefore returns the line above the one that starts at the offset.
func lineBefore(src string, at int) string { return src[lineStart(src, max(0, at-1)):at] }

// withBlankBefore moves the start of a line back over one empty line.
func withBlankBefore(src string, at int) int {
	if line := lineBefore(src, at); chomp(line) == "" {
		return at - len(line)
	}
	return at
}

func skipSpaces(src string, at int) int { return len(src) - len(strings.TrimLeft(src[at:], spaces)) }

func indentAt(src string, at int) string {
	start := lineStart(src, at)
	return src[start:skipSpaces(src, start)]
}

// chomp takes one line end off s.
func chomp(s string) string {
	if s, ok := strings.CutSuffix(s, "\n"); ok {
		return strings.TrimSuffix(s, "\r")
	}
	return s
}

// terminated returns src with an end to its last line.
func terminated(src string) string {
	if src == "" || strings.HasSuffix(src, "\n") {
		return src
	}
	return src + newline(src)
}

// endLikeOriginal takes the final newline off again if the original had none
// and a removal, from before to after, has left the original's last line last.
func endLikeOriginal(before, after string, original *document) string {
	if original == nil {
		return after
	}
	last := original.text[lineStart(original.text, len(original.text)):]
	end := lineBefore(after, len(after))
	if last != "" && end != lineBefore(before, len(before)) && (end == last+"\n" || end == last+"\r\n") {
		return after[:len(after)-len(end)] + last
	}
	return after
}

// skipTrivia returns the offset of the next token. It knows the comments of
// both JSON and TOML, as neither allows the other's between tokens.
func skipTrivia(src string, at int) int {
	for {
		rest := strings.TrimLeft(src[at:], whitespace)
		at = len(src) - len(rest)
		switch {
		case strings.HasPrefix(rest, "//"), strings.HasPrefix(rest, "#"):
			at = lineEnd(src, at)
		case strings.HasPrefix(rest, "/*") && strings.Contains(rest[2:], "*/"):
			at += strings.Index(rest[2:], "*/") + 4
		default:
			return at
		}
	}
}
