package edit

import (
	"encoding/json"
	"errors"
	"regexp"
	"strings"
	"sync"
	"unicode"
)

type markdownSyntax struct{}

func marker(word, name string) string { return "<!-- ao:" + word + " " + name + " -->" }

func validName(name string) bool {
	return name != "" && !strings.Contains(name, "-->") && !strings.ContainsFunc(name, unicode.IsSpace)
}

// readMarker returns "begin" or "end" and the block's name if line is a marker.
func readMarker(line string) (word, name string) {
	rest, opens := strings.CutPrefix(line, "<!-- ao:")
	rest, closes := strings.CutSuffix(strings.TrimRight(rest, whitespace), " -->")
	word, name, _ = strings.Cut(rest, " ")
	if opens && closes && (word == "begin" || word == "end") && validName(name) {
		return word, name
	}
	return "", ""
}

// escaped reports whether line is a marker after any number of backslashes.
// Such a line of a body is stored with one more, so it cannot end its block.
func escaped(line string) bool {
	word, _ := readMarker(strings.TrimLeft(line, `\`))
	return word != ""
}

// fenceOpener captures the indentation, with any list bullet, and the fence.
var fenceOpener = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile("^( {0,3}(?:(?:[-*+]|[0-9]+[.)]) +)?)(?:(```+)[^`]*$|(~~~+))")
})

// fence is an open code fence, or zero.
type fence struct {
	run           string
	start, indent int
}

// after returns the state after the line that begins at start.
func (f fence) after(line string, start int) fence {
	if f.run != "" {
		text := strings.Trim(line, whitespace)
		if skipSpaces(line, 0) <= f.indent+3 && strings.HasPrefix(text, f.run) && strings.Trim(text, f.run[:1]) == "" {
			return fence{}
		}
	} else if strings.Contains(line, "```") || strings.Contains(line, "~~~") {
		if m := fenceOpener().FindStringSubmatch(line); m != nil {
			return fence{m[2] + m[3], start, len(m[1])}
		}
	}
	return f
}

type block struct {
	span // whole lines, markers included
	body span
}

// text returns the block's body as Decode gives it.
func (b block) text(src string) string {
	lines := bodyLines(b.body.of(src))
	for i, line := range lines {
		if escaped(line) {
			lines[i] = line[1:]
		}
	}
	return strings.Join(lines, "\n")
}

// bodyLines splits body, dropping line ends and empty lines at the end.
func bodyLines(body string) []string {
	var lines []string
	for line := range strings.Lines(strings.TrimRight(body, "\r\n")) {
		lines = append(lines, strings.TrimRight(line, "\r\n"))
	}
	return lines
}

// parseMarkdown returns the blocks by name, and the place for a new one: the
// end, or the start of a code fence that is never closed. Fences within a block
// do not count, so no body can hide its end marker.
func parseMarkdown(src string) (blocks map[string]block, end int, err error) {
	blocks = map[string]block{}
	var code fence
	open := ""
	for at := 0; at < len(src); at = end {
		end = lineEnd(src, at)
		word, name := readMarker(src[at:end])
		b, seen := blocks[name]
		switch {
		case open == "" && strings.Contains(src[at:end], "\r<!-- ao:"):
			return nil, 0, errorAt(src, at, "lines end in a bare carriage return; save the file with LF or CRLF")
		case word == "" || code.run != "":
			if open == "" {
				code = code.after(src[at:end], at)
			}
		case word == "end" && name == open:
			b.body.end, b.end = at, end
			blocks[name], open = b, ""
		case open != "":
			return nil, 0, errorAt(src, at, "expected "+marker("end", open)+" before this marker")
		case word == "end":
			return nil, 0, errorAt(src, at, "no "+marker("begin", name)+" for this marker")
		case seen:
			return nil, 0, errorAt(src, at, "a second block named "+name+"; delete one of them")
		default:
			blocks[name], open = block{span{at, at}, span{end, end}}, name
		}
	}
	if open != "" {
		return nil, 0, errorAt(src, blocks[open].start, "no "+marker("end", open)+" for this marker")
	}
	if code.run != "" {
		end = code.start
	}
	return blocks, end, nil
}

func (markdownSyntax) decode(src string) (map[string]any, error) {
	blocks, _, err := parseMarkdown(src)
	values := map[string]any{}
	for name, b := range blocks {
		values[name] = b.text(src)
	}
	return values, err
}

var errBlockName = errors.New("a block has one name, without spaces or -->")

func (markdownSyntax) set(src string, path []string, value string) (string, error) {
	if len(path) > 1 || !validName(path[0]) {
		return "", errBlockName
	}
	var text *string
	if json.Unmarshal([]byte(value), &text) != nil || text == nil {
		return "", errors.New("a block's body must be a string")
	}
	var body strings.Builder
	for _, line := range bodyLines(*text) {
		if escaped(line) {
			body.WriteByte('\\')
		}
		body.WriteString(line + "\n")
	}
	// In a file with mixed line ends, a block keeps those of its first marker.
	model := src
	if blocks, _, _ := parseMarkdown(src); blocks[path[0]] != (block{}) { // putBlock reports an error
		model = src[blocks[path[0]].start:]
	}
	return putBlock(src, path[0], withNewline(body.String(), newline(model)))
}

func putBlock(src, name, body string) (string, error) {
	blocks, at, err := parseMarkdown(src)
	if err != nil {
		return "", err
	}
	if b, ok := blocks[name]; ok {
		return b.body.replace(src, body), nil
	}
	head, eol := terminated(src[:at]), newline(src)
	if head != "" {
		head += eol
	}
	return head + marker("begin", name) + eol + body + marker("end", name) + eol + src[at:], nil
}

func (markdownSyntax) restore(src string, path []string, original *document) (string, error) {
	blocks, _, err := parseMarkdown(original.text)
	if err != nil {
		return "", err
	}
	return putBlock(src, path[0], blocks[path[0]].body.of(original.text))
}

func (markdownSyntax) remove(src string, path []string, original *document) (string, error) {
	blocks, _, err := parseMarkdown(src)
	if err != nil {
		return "", err
	}
	b := blocks[path[0]]
	b.start = withBlankBefore(src, b.start)
	return endLikeOriginal(src, b.replace(src, ""), original), nil
}

func (markdownSyntax) rename(src string, path []string, key string) (string, error) {
	if !validName(key) {
		return "", errBlockName
	}
	blocks, _, err := parseMarkdown(src)
	if err != nil {
		return "", err
	}
	b := blocks[path[0]]
	src = span{b.body.end, b.body.end + len(marker("end", path[0]))}.replace(src, marker("end", key))
	return span{b.start, b.start + len(marker("begin", path[0]))}.replace(src, marker("begin", key)), nil
}
