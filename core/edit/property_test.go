package edit_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/ao/ao/core/edit"
)

// TestMain seeds the property tests. Flags on the command line still win.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "300", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

func valueAt(t failer, f edit.Format, src string, path []string) any {
	t.Helper()
	doc, err := f.Decode([]byte(src))
	if err != nil {
		t.Fatalf("Decode(%q): %v", src, err)
	}
	var v any = doc
	for _, key := range path {
		if list, ok := v.([]any); ok {
			i, _ := strconv.Atoi(key)
			v = list[i]
		} else {
			object, _ := v.(map[string]any)
			v = object[key]
		}
	}
	return v
}

func hasValue(t failer, f edit.Format, src string, path []string, value string) {
	t.Helper()
	if diff := cmp.Diff(valueAt(t, edit.JSON, `{"v":`+value+"}", keys("v")), valueAt(t, f, src, path)); diff != "" {
		t.Fatalf("%q in %q:\n%s", path, src, diff)
	}
}

// keepsBytes checks that after is before with insertions only, apart from
// spaces within empty brackets and a null that became a parent.
func keepsBytes(t failer, before, after string) {
	t.Helper()
	rest := after
	for _, b := range []byte(strings.NewReplacer("null", "", "{ }", "{}", "[ ]", "[]", "*/ ", "*/").Replace(before)) {
		i := strings.IndexByte(rest, b)
		if i < 0 {
			t.Fatalf("bytes of %q are missing in %q", before, after)
		}
		rest = rest[i+1:]
	}
}

type addition struct {
	path  []string
	value string
}

func (s *sample) addition(f edit.Format, n int) addition {
	key := fmt.Sprint("new", n)
	if f == edit.Markdown {
		return addition{[]string{key}, pick(s.t, `""`, `"one\n\ntwo"`, "\"```\"", `"<!-- ao:end new0 -->"`)}
	}
	path := with(pick(s.t, s.objects...), pick(s.t, nil, nil, keys("shared"), keys(`shared|a."b"\`))...)
	return addition{with(path, key), pick(s.t, "true", `"<a&b>\n"`, "[]", "{}", `[1,{"a":2}]`, `{"z":1,"a":{"b":["c"]}}`)}
}

func (a addition) set(t failer, f edit.Format, src string) string {
	t.Helper()
	return must(t)(f.Set([]byte(src), a.path, json.RawMessage(a.value)))
}

// forEachFormat checks property on generated documents as people save them.
func forEachFormat(t *testing.T, property func(s *sample, f edit.Format, src string)) {
	for name, c := range map[string]struct {
		f        edit.Format
		generate func(*sample) string
	}{"JSON": {edit.JSON, (*sample).json}, "TOML": {edit.TOML, (*sample).toml}, "Markdown": {edit.Markdown, (*sample).markdown}} {
		t.Run(name, rapid.MakeCheck(func(t *rapid.T) {
			s := &sample{t: t}
			src := pick(t, "", "\uFEFF") + c.generate(s) + pick(t, "\n", "")
			property(s, c.f, strings.ReplaceAll(src, "\n", pick(t, "\n", "\r\n")))
		}))
	}
}

func TestRemovalInAnyOrderRestores(t *testing.T) {
	forEachFormat(t, func(s *sample, f edit.Format, original string) {
		t, src := s.t, original
		var added []addition
		for n := range 1 + upTo(t, 3) {
			a := s.addition(f, n)
			next := a.set(t, f, src)
			keepsBytes(t, src, next)
			hasValue(t, f, next, a.path, a.value)
			same(t, "second Set", a.set(t, f, next), next)
			src, added = next, append(added, a)
		}
		if crlf := strings.Count(src, "\r\n"); strings.Contains(original, "\r") && crlf != strings.Count(src, "\n") || !strings.Contains(original, "\r") && crlf > 0 {
			t.Fatalf("mixed line ends in %q", src)
		}
		for _, a := range rapid.Permutation(added).Draw(t, "order") {
			hasValue(t, f, src, a.path, a.value)
			src = must(t)(f.Remove([]byte(src), a.path, []byte(original)))
		}
		same(t, "after removal", src, original)
	})
}

func TestEditsInBetweenSurvive(t *testing.T) {
	forEachFormat(t, func(s *sample, f edit.Format, original string) {
		t, ours, theirs := s.t, s.addition(f, 0), s.addition(f, 1)
		comment := map[edit.Format]string{edit.JSON: "\n// mine\n", edit.TOML: "\n# mine\n", edit.Markdown: "\nmine\n"}[f]
		src := theirs.set(t, f, ours.set(t, f, original)) + comment
		src = must(t)(f.Remove([]byte(src), ours.path, []byte(original)))
		if diff := cmp.Diff(valueAt(t, f, theirs.set(t, f, original), nil), valueAt(t, f, src, nil)); diff != "" || !strings.HasSuffix(src, comment) {
			t.Fatalf("an edit is lost in %q:\n%s", src, diff)
		}
		keepsBytes(t, original, src)
	})
}

func TestRemovalWithoutOriginal(t *testing.T) {
	forEachFormat(t, func(s *sample, f edit.Format, original string) {
		a := s.addition(f, 0)
		// Only the original can tell these from what Set would have made.
		parent := a.path[:slices.IndexFunc(a.path, func(key string) bool { return key == "shared" || key == "new0" })]
		object, _ := valueAt(s.t, f, original, parent).(map[string]any)
		if len(parent) > 0 && len(object) == 0 || f == edit.Markdown && !strings.HasSuffix(original, "\n") {
			return
		}
		same(s.t, "after removal", must(s.t)(f.Remove([]byte(a.set(s.t, f, original)), a.path, nil)), original)
	})
}

func TestAppendFollowsIndentation(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := &sample{t: t}
		original := s.json()
		path := pick(t, append(s.arrays, keys("new|list"))...)
		old, _ := valueAt(t, edit.JSON, original, path).([]any)
		src := original
		for range 2 {
			src = must(t)(edit.JSON.Append([]byte(src), path, []byte(`{"mark":1}`)))
		}
		want := "\n" + strings.Repeat(s.unit, len(path)+2) + `"mark"`
		if s.unit == "" && strings.Contains(src, "\n") || s.unit != "" && strings.Count(src, want) != 2 {
			t.Fatalf("indentation %q is not followed in %q", s.unit, src)
		}
		for _, i := range []int{upTo(t, 1), 0} {
			src = must(t)(edit.JSON.Remove([]byte(src), with(path, strconv.Itoa(len(old)+i)), []byte(original)))
		}
		same(t, "after removal", src, original)
	})
}
