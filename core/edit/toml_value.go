package edit

import (
	"errors"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// tomlValue is a value to be written.
type tomlValue struct {
	key     string // in its parent
	inline  string // as written after an equals sign
	table   bool
	members []tomlValue // of a table
}

func tomlArray(elements []tomlValue) tomlValue {
	items := make([]string, len(elements))
	for i, e := range elements {
		items[i] = e.inline
	}
	return tomlValue{inline: "[" + strings.Join(items, ", ") + "]"}
}

func tomlTable(members []tomlValue) tomlValue {
	v := tomlValue{inline: "{}", table: true, members: members}
	items := make([]string, len(members))
	for i, m := range members {
		items[i] = dotted([]string{m.key}) + " = " + m.inline
	}
	if len(items) > 0 {
		v.inline = "{ " + strings.Join(items, ", ") + " }"
	}
	return v
}

// fromJSON converts n, a node of the JSON text src.
func fromJSON(src string, n *node) (tomlValue, error) {
	var members []tomlValue
	for i, c := range n.children {
		if n.kind == '{' && n.child(c.key) != i {
			continue
		}
		m, err := fromJSON(src, c)
		if err != nil {
			return m, err
		}
		m.key = c.key
		members = append(members, m)
	}
	switch n.kind {
	case '{':
		return tomlTable(members), nil
	case '[':
		return tomlArray(members), nil
	case '"':
		return tomlValue{inline: quote(hujson.Literal(n.of(src)).String())}, nil
	case 'n':
		return tomlValue{}, errors.New("TOML has no null")
	}
	return tomlValue{inline: n.of(src)}, nil
}

// valueAt returns the value at path, with everything spelled as in the file.
func (f *tomlFile) valueAt(path []string) tomlValue {
	if e := f.at(path); e != nil && !e.header {
		return tomlValue{inline: e.value.of(f.src)}
	}
	var members []tomlValue
	for _, key := range f.children(path) {
		m := f.valueAt(append(slices.Clip(path), key))
		m.key = key
		members = append(members, m)
	}
	if f.arrays[dotted(path)] > 0 {
		return tomlArray(members)
	}
	return tomlTable(members)
}

// sameTOML reports whether two inline values differ at most in spelling.
func sameTOML(a, b string) bool {
	x, errA := tomlSyntax{}.decode("v=" + a)
	y, errB := tomlSyntax{}.decode("v=" + b)
	return errA == nil && errB == nil && equal(x, y)
}
