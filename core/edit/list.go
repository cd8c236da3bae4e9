package edit

import "strings"

// list is a bracketed, comma-separated list: a JSON object or array, or a TOML
// inline table or array.
type list struct {
	inner span // between the brackets
	items []span
}

// comma returns the offset of the comma after item i, or -1.
func (l list) comma(src string, i int) int {
	if at := skipTrivia(src, l.items[i].end); src[at] == ',' {
		return at
	}
	return -1
}

// gap returns the text before item i or, past the last, before the bracket.
func (l list) gap(src string, i int) string {
	s := l.inner
	if i > 0 {
		s.start = l.items[i-1].end
	}
	if i < len(l.items) {
		s.end = l.items[i].start
	}
	return s.of(src)
}

// multiline reports whether a line ends anywhere between the items.
func (l list) multiline(src string) bool {
	for i := range len(l.items) + 1 {
		if strings.Contains(l.gap(src, i), "\n") {
			return true
		}
	}
	return false
}

// indent returns the indentation of the last item that starts a line or, if
// none does, one unit more than that of the opening bracket's line.
func (l list) indent(src, unit string) string {
	for i := len(l.items) - 1; i >= 0; i-- {
		if strings.Contains(l.gap(src, i), "\n") {
			return indentAt(src, l.items[i].start)
		}
	}
	return indentAt(src, l.inner.start) + unit
}

// add puts lead and text after the last item and any comments behind it. lead
// is spaces, or a line end and indentation. A trailing comma stays trailing.
func (l list) add(src, lead, text string) string {
	at := len(strings.TrimRight(src[:l.inner.end], whitespace))
	if end := lineEnd(src, at); end <= l.inner.end {
		at = len(chomp(src[:end]))
	} else if len(l.items) == 0 && strings.Contains(lead, "\n") {
		return span{at, l.inner.end}.replace(src, lead+text+newline(src)+indentAt(src, l.inner.start))
	}
	last := len(l.items) - 1
	switch {
	case last < 0:
		return insert(src, at, lead+text)
	case l.comma(src, last) >= 0:
		return insert(src, at, lead+text+",")
	}
	return insert(insert(src, at, lead+text), l.items[last].end, ",")
}

// cut is the inverse of add, for any item. Comments around the item stay.
func (l list) cut(src string, i int) string {
	s, comma := l.items[i], l.comma(src, i)
	if comma >= 0 {
		src = span{comma, comma + 1}.replace(src, "")
	}
	before := strings.TrimRight(src[:s.start], spaces)
	next := skipSpaces(src, s.end)
	startsLine := strings.HasSuffix(before, "\n")
	endsLine := src[next] == '\r' || src[next] == '\n'
	// A bracket must not be pulled up into a line comment.
	endsList := (src[next] == ']' || src[next] == '}') && !strings.ContainsAny(l.gap(src, i), "/#")
	switch {
	case startsLine && (endsLine || endsList):
		s.start = len(chomp(before))
	case startsLine, i == 0 && len(l.items) > 1 && !endsLine:
		s.end = next
	default:
		s.start = len(before)
	}
	src = s.replace(src, "")
	if comma < 0 && i > 0 {
		comma = l.comma(src, i-1)
		src = span{comma, comma + 1}.replace(src, "")
	}
	return src
}

// emptied returns what belongs between the brackets of a list that has lost its
// last item and now holds inner, given what the original holds there.
func emptied(inner, original string) string {
	squeeze := func(s string) string { return strings.Join(strings.Fields(s), "") }
	switch {
	case squeeze(inner) == squeeze(original):
		return original
	case blank(inner):
		return ""
	}
	return inner
}
