package edit

import (
	"slices"
	"strings"
)

type jsonSyntax struct{}

// layout is how new JSON is written at one place in a document.
type layout struct {
	eol          string // empty to stay on one line
	indent, unit string // of the line that the value starts on; of one level
	colon, space string // around a colon, itself included; after a comma
}

// layoutIn returns the layout for an item of the last of nodes, which lead down
// from the root. Each container overrides what it shows of the style.
func layoutIn(src string, nodes []*node) layout {
	l := layout{eol: newline(src), unit: "  ", colon: ": ", space: " "}
	sawComma := false
	for _, n := range nodes {
		if n.multiline(src) {
			l.eol = newline(src)
			if unit, ok := strings.CutPrefix(n.indent(src, l.unit), indentAt(src, n.start)); ok {
				l.unit = unit
			}
		} else if len(n.items) > 0 {
			l.eol = ""
		}
		if n.kind == '{' && len(n.items) > 0 {
			if colon := src[n.children[0].name.end:n.children[0].start]; strings.Trim(colon, spaces) == ":" {
				l.colon = colon
			}
		}
		if len(n.items) > 1 && strings.Trim(n.gap(src, 1), spaces) == "," {
			_, l.space, _ = strings.Cut(n.gap(src, 1), ",")
			sawComma = true
		} else if !sawComma && l.colon == ":" {
			l.space = ""
		}
	}
	l.indent = nodes[len(nodes)-1].indent(src, l.unit)
	return l
}

// lead returns what goes before item i of a list.
func (l layout) lead(i int) string {
	switch {
	case l.eol != "":
		return l.eol + l.indent
	case i > 0:
		return l.space
	}
	return ""
}

// write lays out n, a node of value.
func (l layout) write(value string, n *node) string {
	if !n.container() {
		return n.of(value)
	}
	inner := l
	inner.indent += l.unit
	items := make([]string, len(n.children))
	for i, c := range n.children {
		items[i] = inner.lead(i)
		if n.kind == '{' {
			items[i] += c.name.of(value) + l.colon
		}
		items[i] += inner.write(value, c)
	}
	text := strings.Join(items, ",")
	if text != "" {
		text += l.lead(0)
	}
	return value[n.start:n.inner.start] + text + value[n.inner.end:n.end]
}

// nest lays out value inside one object for each key of path.
func (l layout) nest(path []string, value string, verbatim bool) (string, error) {
	if len(path) > 0 {
		inner := l
		inner.indent += l.unit
		text, err := inner.nest(path[1:], value, verbatim)
		return "{" + inner.lead(0) + quote(path[0]) + l.colon + text + l.lead(0) + "}", err
	}
	if verbatim {
		return value, nil
	}
	n, err := parseJSON(value)
	if err != nil {
		return "", invalidValue(err)
	}
	return l.write(value, n), nil
}

func putJSON(src string, path []string, value string, verbatim bool) (string, error) {
	src = rooted(src)
	root, err := parseJSON(src)
	if err != nil {
		return "", err
	}
	nodes := root.walk(path)
	n, missing := nodes[len(nodes)-1], path[len(nodes)-1:]
	if len(missing) == 0 || n.kind == 'n' {
		text, err := layoutIn(src, nodes[:len(nodes)-1]).nest(missing, value, verbatim)
		return n.replace(src, text), err
	}
	l := layoutIn(src, nodes)
	text, err := l.nest(missing[1:], value, verbatim)
	return n.add(src, l.lead(len(n.items)), quote(missing[0])+l.colon+text), err
}

func (jsonSyntax) set(src string, path []string, value string) (string, error) {
	return putJSON(src, path, value, false)
}

func appendJSON(src string, path []string, value string) (string, error) {
	root, err := parseJSON(src)
	if err != nil {
		return "", err
	}
	nodes := root.walk(path)
	n, l := nodes[len(path)], layoutIn(src, nodes)
	text, err := l.nest(nil, value, false)
	return n.add(src, l.lead(len(n.items)), text), err
}

func (jsonSyntax) restore(src string, path []string, original *document) (string, error) {
	root, err := parseJSON(original.text)
	if err != nil {
		return "", err
	}
	return putJSON(src, path, root.find(path).of(original.text), true)
}

func (jsonSyntax) remove(src string, path []string, original *document) (string, error) {
	was := ""
	if original != nil {
		was = original.text
	}
	src, err := removeJSON(src, path, rooted(was))
	if original != nil && src == rooted(was) {
		return was, err
	}
	return src, err
}

func removeJSON(src string, path []string, original string) (string, error) {
	old, err := parseJSON(original)
	if err != nil {
		return "", err
	}
	root, err := parseJSON(src)
	if err != nil {
		return "", err
	}
	up, key := path[:len(path)-1], path[len(path)-1]
	parent := root.find(up)
	if n, was := root.find(path), old.find(path); parent.kind == '{' && n.container() && was != nil && was.kind == 'n' {
		return n.replace(src, "null"), nil
	}
	// Earlier duplicates go too, or one of them would take effect.
	for again := true; again; again = parent.kind == '{' && parent.child(key) >= 0 {
		src = parent.cut(src, parent.child(key))
		if root, err = parseJSON(src); err != nil {
			return "", err
		}
		parent = root.find(up)
	}
	if len(parent.items) > 0 {
		return src, nil
	}
	was, inner, wasInner := old.find(up), parent.inner.of(src), ""
	switch {
	case was == nil && blank(inner) && !duplicated(root, up):
		return removeJSON(src, up, original)
	case was != nil && was.kind == 'n' && blank(inner):
		return parent.replace(src, "null"), nil
	case was != nil && was.container():
		wasInner = was.inner.of(original)
	}
	return parent.inner.replace(src, emptied(inner, wasInner)), nil
}

// duplicated reports whether the member at path hides one with the same key.
func duplicated(root *node, path []string) bool {
	parent, n := root.find(path[:len(path)-1]), root.find(path)
	return parent.kind == '{' && slices.ContainsFunc(parent.children, func(c *node) bool { return c != n && c.key == n.key })
}

func (jsonSyntax) rename(src string, path []string, key string) (string, error) {
	root, err := parseJSON(src)
	if err != nil {
		return "", err
	}
	for _, c := range slices.Backward(root.find(path[:len(path)-1]).children) {
		if c.key == path[len(path)-1] {
			src = c.name.replace(src, quote(key))
		}
	}
	return src, nil
}
