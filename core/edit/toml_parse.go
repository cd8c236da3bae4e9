package edit

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

// entry is a table header, a key with its value, or an array element.
type entry struct {
	span
	path   []string // from the root, with array indexes
	keys   []span   // where the entry spells each element of path; zero if it does not
	header bool
	depth  int    // how much of path belongs to the enclosing table
	value  span   // unless a header
	list   list   // if the value is an inline table or an array
	holder *entry // the inline table or array that the entry is an item of
}

func (e *entry) under(path []string) bool {
	return len(e.path) >= len(path) && slices.Equal(e.path[:len(path)], path)
}

// tomlFile is a document's entries in source order.
type tomlFile struct {
	src     string
	entries []*entry
	arrays  map[string]int // the length so far of each array of tables, by dotted path
}

// last returns the last entry that matches, or nil.
func (f *tomlFile) last(match func(*entry) bool) *entry {
	for _, e := range slices.Backward(f.entries) {
		if match(e) {
			return e
		}
	}
	return nil
}

// at returns the entry for exactly path. Implicit and dotted tables have none.
func (f *tomlFile) at(path []string) *entry {
	return f.last(func(e *entry) bool { return slices.Equal(e.path, path) })
}

func (f *tomlFile) has(path []string) bool {
	return f.last(func(e *entry) bool { return e.under(path) }) != nil
}

// children returns the keys or indexes directly under path.
func (f *tomlFile) children(path []string) []string {
	var keys []string
	for _, e := range f.entries {
		if e.under(path) && len(e.path) > len(path) && !slices.Contains(keys, e.path[len(path)]) {
			keys = append(keys, e.path[len(path)])
		}
	}
	return keys
}

func parseTOML(src string) (*tomlFile, error) {
	f := &tomlFile{src: src, arrays: map[string]int{}}
	var p unstable.Parser
	var table []string
	p.Reset([]byte(src))
	for p.NextExpression() {
		var e *entry
		var err error
		if n := p.Expression(); n.Kind == unstable.KeyValue {
			_, err = f.readItem(n, int(n.Raw.Offset), table, nil)
		} else if e, err = f.readHeader(n); err == nil {
			table = e.path
		}
		if err != nil {
			return nil, err
		}
	}
	if bad, ok := errors.AsType[*unstable.ParserError](p.Error()); ok {
		return nil, errorAt(src, int(p.Range(bad.Highlight).Offset), bad.Message)
	}
	return f, p.Error()
}

func rawSpan(n *unstable.Node) span { return span{int(n.Raw.Offset), int(n.Raw.Offset + n.Raw.Length)} }

func (f *tomlFile) readHeader(n *unstable.Node) (*entry, error) {
	e := &entry{header: true}
	for it := n.Key(); it.Next(); {
		key := rawSpan(it.Node())
		e.path, e.keys, e.end = append(e.path, string(it.Node().Data)), append(e.keys, key), key.end
		if len(e.path) > maxDepth {
			return nil, errorAt(f.src, key.start, tooDeep)
		}
		name := dotted(e.path)
		if it.IsLast() && n.Kind == unstable.ArrayTable {
			f.arrays[name]++
		}
		if length := f.arrays[name]; length > 0 {
			e.path, e.keys = append(e.path, strconv.Itoa(length-1)), append(e.keys, span{})
		}
	}
	e.start = skipSpaces(f.src, lineStart(f.src, e.end))
	e.end = len(f.src) - len(strings.TrimLeft(f.src[skipSpaces(f.src, e.end):], "]"))
	e.depth = len(e.path)
	f.entries = append(f.entries, e)
	return e, nil
}

// readItem records the key and value, or the array element, that begins at
// start, and all that it holds.
func (f *tomlFile) readItem(n *unstable.Node, start int, table []string, holder *entry) (*entry, error) {
	e := &entry{path: slices.Clone(table), keys: make([]span, len(table)), depth: len(table), holder: holder}
	e.start, e.value.start = start, start
	if n.Kind == unstable.KeyValue {
		for it := n.Key(); it.Next(); {
			e.path, e.keys = append(e.path, string(it.Node().Data)), append(e.keys, rawSpan(it.Node()))
		}
		equals := skipSpaces(f.src, e.keys[len(e.keys)-1].end)
		n, e.value.start = n.Value(), skipSpaces(f.src, equals+1)
	} else {
		e.path, e.keys = append(e.path, strconv.Itoa(len(holder.list.items))), append(e.keys, span{})
	}
	if len(e.path) > maxDepth {
		return nil, errorAt(f.src, start, tooDeep)
	}
	f.entries = append(f.entries, e)
	switch n.Kind {
	case unstable.Array, unstable.InlineTable:
		// The parser gives no range for these.
		at := skipTrivia(f.src, e.value.start+1)
		for it := n.Children(); it.Next(); {
			item, err := f.readItem(it.Node(), at, e.path, e)
			if err != nil {
				return nil, err
			}
			e.list.items = append(e.list.items, item.span)
			if at = skipTrivia(f.src, item.end); f.src[at] == ',' {
				at = skipTrivia(f.src, at+1)
			}
		}
		e.list.inner, e.end = span{e.value.start + 1, at}, at+1
	case unstable.String:
		e.end = rawSpan(n).end
	default:
		e.end = e.value.start + len(n.Data)
	}
	e.value.end = e.end
	return e, nil
}

func (tomlSyntax) decode(src string) (map[string]any, error) {
	if _, err := parseTOML(src); err != nil {
		return nil, err
	}
	values := map[string]any{}
	if err := toml.Unmarshal([]byte(src), &values); err != nil {
		bad := &SyntaxError{Line: 1, Column: 1, Reason: strings.TrimPrefix(err.Error(), "toml: ")}
		if located, ok := errors.AsType[*toml.DecodeError](err); ok {
			bad.Line, bad.Column = located.Position()
		}
		return nil, bad
	}
	likeJSON(values)
	return values, nil
}

// likeJSON converts decoded TOML to the types of decoded JSON, in place.
func likeJSON(v any) any {
	switch v := v.(type) {
	case map[string]any:
		for key := range v {
			v[key] = likeJSON(v[key])
		}
	case []any:
		for i := range v {
			v[i] = likeJSON(v[i])
		}
	case int64:
		return json.Number(strconv.FormatInt(v, 10))
	case float64:
		if math.IsInf(v, 0) || math.IsNaN(v) {
			return strings.ToLower(fmt.Sprint(v))
		}
		return json.Number(fmt.Sprint(v))
	case time.Time:
		return v.Format(time.RFC3339Nano)
	case fmt.Stringer:
		return v.String()
	}
	return v
}
