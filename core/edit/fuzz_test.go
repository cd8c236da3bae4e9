package edit_test

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/ao/ao/core/edit"
)

// fuzzFormat checks that any input is refused with a position, or else takes a
// new value and gives it up again without a trace. Edits of a path that may
// already exist must not damage the document.
func fuzzFormat(f *testing.F, format edit.Format, seeds ...string) {
	for _, seed := range seeds {
		f.Add(seed, "a", "text")
		f.Add(seed, "a|b", "<!-- ao:end a -->\n```")
	}
	f.Fuzz(func(t *testing.T, src, path, text string) {
		if _, err := format.Decode([]byte(src)); err != nil {
			if bad, ok := errors.AsType[*edit.SyntaxError](err); !ok || bad.Line < 1 || bad.Column < 1 {
				t.Fatalf("no position in %v", err)
			}
			return
		}
		if !utf8.ValidString(path) || len(path) > 100 || strings.Contains(src, "fresh") {
			return
		}
		value, _ := json.Marshal(text)
		sound := func(out []byte, err error) bool {
			if err != nil && (strings.Contains(err.Error(), "invalid") || strings.Contains(err.Error(), "another value")) {
				t.Fatalf("only the final check stopped a bad edit: %v", err)
			}
			return err == nil && valueAt(t, format, string(out), nil) != nil
		}
		sound(format.Remove([]byte(src), keys(path), nil))
		sound(format.Rename([]byte(src), keys(path), "fresh"))
		if out, err := format.Set([]byte(src), keys(path), value); sound(out, err) {
			sound(format.Restore(out, keys(path), []byte(src)))
		}
		for _, path := range [][]string{keys("fresh"), keys(path + "|fresh")} {
			out, err := format.Set([]byte(src), path, value)
			if !sound(out, err) {
				continue
			}
			if format != edit.Markdown {
				hasValue(t, format, string(out), path, string(value))
			}
			same(t, "second Set", must(t)(format.Set(out, path, value)), string(out))
			same(t, "Remove", must(t)(format.Remove(out, path, []byte(src))), src)
		}
	})
}

func FuzzJSON(f *testing.F) {
	fuzzFormat(f, edit.JSON, "", `{"a":null}`, `{"a":{"b":[1,],"b":{ }} /* c */ , }`, "\uFEFF{\r\n\t\"a\": [{} // c\r\n]\r\n, \"b\": 1}")
}

func FuzzTOML(f *testing.F) {
	fuzzFormat(f, edit.TOML, "", "a.b.c = 1", "a = { b = {}, c.d = [1, {}], # c\n}\r\n", "# c\n[a.b]\nc = '''\n[a]'''\n\n[[d]]\n[d.e]\n[[d]]\n[a]\n")
}

func FuzzMarkdown(f *testing.F) {
	fuzzFormat(f, edit.Markdown, "", "# T\r\n\r\ntext", "t\n\n"+block("x\n")+"```\n"+block(""), "- ~~~\n  ~~~\n")
}
