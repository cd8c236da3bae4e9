package edit

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

func decodeValue(text []byte) (any, error) {
	if !json.Valid(text) {
		return nil, errors.New("the new value is not valid JSON")
	}
	var v any
	d := json.NewDecoder(bytes.NewReader(text))
	d.UseNumber()
	err := d.Decode(&v)
	return v, err
}

// quote returns s as a string literal that is valid in both JSON and TOML.
func quote(s string) string {
	var b strings.Builder
	e := json.NewEncoder(&b)
	e.SetEscapeHTML(false)
	_ = e.Encode(s) // A string always encodes.
	return strings.ReplaceAll(strings.TrimSuffix(b.String(), "\n"), "\x7f", `\u007f`)
}

// dotted spells a path as a TOML key, which also reads well in messages.
func dotted(path []string) string {
	const bare = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"
	keys := slices.Clone(path)
	for i, key := range keys {
		if key == "" || strings.Trim(key, bare) != "" {
			keys[i] = quote(key)
		}
	}
	return strings.Join(keys, ".")
}

// index reads key as an index into n elements, or returns -1.
func index(key string, n int) int {
	if i, err := strconv.Atoi(key); err == nil && 0 <= i && i < n && key == strconv.Itoa(i) {
		return i
	}
	return -1
}

func lookup(v any, path []string) (any, bool) {
	for _, key := range path {
		ok := false
		switch parent := v.(type) {
		case map[string]any:
			v, ok = parent[key]
		case []any:
			if i := index(key, len(parent)); i >= 0 {
				v, ok = parent[i], true
			}
		}
		if !ok {
			return nil, false
		}
	}
	return v, true
}

// checkParents fails if something on the way to path can neither hold the next
// key nor, being null, give way to an object.
func checkParents(v any, path []string) error {
	for i, key := range path {
		next, ok := lookup(v, path[i:i+1])
		if _, object := v.(map[string]any); !ok && !object && v != nil {
			if _, err := strconv.Atoi(key); err == nil && isArray(v) {
				return fmt.Errorf("%s has no element %s", dotted(path[:i]), key)
			}
			return fmt.Errorf("%s is %s, not an object", dotted(path[:i]), kind(v))
		}
		v = next
	}
	return nil
}

// drop deletes what an edit of path may change: the value, the parents that
// hold nothing else, and any array on the way, since its indexes can shift.
func drop(m map[string]any, path []string) {
	if child, ok := m[path[0]].(map[string]any); ok && len(path) > 1 {
		if drop(child, path[1:]); len(child) > 0 {
			return
		}
	}
	delete(m, path[0])
}

func equal(a, b any) bool {
	switch a := a.(type) {
	case map[string]any:
		b, ok := b.(map[string]any)
		return ok && maps.EqualFunc(a, b, equal)
	case []any:
		b, ok := b.([]any)
		return ok && slices.EqualFunc(a, b, equal)
	case json.Number:
		b, ok := b.(json.Number)
		if !ok || a == b || !strings.ContainsAny(string(a+b), ".eE") {
			return ok && a == b
		}
		x, errA := a.Float64()
		y, errB := b.Float64()
		return errA == nil && errB == nil && x == y
	}
	return a == b
}

func isArray(v any) bool {
	_, ok := v.([]any)
	return ok
}

func kind(v any) string {
	switch v.(type) {
	case map[string]any:
		return "an object"
	case []any:
		return "an array"
	case string:
		return "a string"
	case json.Number:
		return "a number"
	case bool:
		return "a boolean"
	}
	return "null"
}

// invalidValue does not wrap err, whose position is not in the caller's file.
func invalidValue(err error) error {
	return fmt.Errorf("the new value is invalid (%s)", err.Error())
}
