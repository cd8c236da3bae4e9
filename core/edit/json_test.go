package edit_test

import (
	"fmt"
	"testing"

	"github.com/ao/ao/core/edit"
)

func TestJSONAdd(t *testing.T) {
	testAdd(t, edit.JSON, []addCase{
		{"empty file", "", "h|S|+0", `{"z":"<&>","a":[]}`, "{\n  \"h\": {\n    \"S\": [\n      {\n        \"z\": \"<&>\",\n        \"a\": []\n      }\n    ]\n  }\n}\n"},
		{"blank file", "\r\n", "a", "1", "\r\n{\r\n  \"a\": 1\r\n}\r\n"},
		{"only a comment", "// c", "a", "1", "// c\n{\n  \"a\": 1\n}\n"},
		{"spaced root", "{ }", "a", "1", "{\n  \"a\": 1\n}"},
		{"BOM, CRLF and tabs", "\uFEFF{\r\n\t\"a\": 1.50\r\n}", "b", "[1]", "\uFEFF{\r\n\t\"a\": 1.50,\r\n\t\"b\": [\r\n\t\t1\r\n\t]\r\n}"},
		{"compact line", `{"a":1}`, "b|c", `[1, 2]`, `{"a":1,"b":{"c":[1,2]}}`},
		{"spaced line", `{ "a" : 1 , "b" : [] }`, "b|+0", `{"c":1,"d":2}`, `{ "a" : 1 , "b" : [{"c" : 1, "d" : 2}] }`},
		{"one-line array", "{\n  \"a\": [1]\n}", "a|+1", "2", "{\n  \"a\": [1, 2]\n}"},
		{"open empty array", "{\n    \"a\": [\n    ]\n}", "a|+0", "1", "{\n    \"a\": [\n        1\n    ]\n}"},
		{"same-line comment", "{\n  \"a\": 1 // one \n}", "b", "2", "{\n  \"a\": 1, // one \n  \"b\": 2\n}"},
		{"trailing comma", "{\n  \"a\": 1, // one\n  // end\n}", "b", "2", "{\n  \"a\": 1, // one\n  // end\n  \"b\": 2,\n}"},
		{"comment in empty", "{ /* c */ }", "a", "1", "{ /* c */\n  \"a\": 1\n}"},
		{"null parent", `{"h": null}`, "h|S|+0", "1", `{"h": {"S": [1]}}`},
		{"null array", `{"h": null}`, "h|+0", "1", `{"h": [1]}`},
		{"duplicate keys", `{"h":{"a":1},"h":{}}`, "h|a", "2", `{"h":{"a":1},"h":{"a":2}}`},
		{"escaped key", `{"\u0061": 1e0}`, "a", "2", `{"\u0061": 2}`},
		{"through an element", `{"a": [{"b": 1}]}`, "a|0|<c>", "2", `{"a": [{"b": 1, "<c>": 2}]}`},
		{"equal value", `{"a": {"x": 1.0, "y": "\u003c"}}`, "a", `{"y":"<","x":1}`, `{"a": {"x": 1.0, "y": "\u003c"}}`},
	})
}

func TestJSONRemove(t *testing.T) {
	testRemove(t, edit.JSON, []removeCase{
		{"absent", `{"a": []}`, "a|b", "-", `{"a": []}`},
		{"new file", "{\n  \"a\": {\n    \"b\": [1]\n  }\n}\n", "a|b|0", "-", "{}\n"},
		{"first on a line", `{"a": [1, 2]}`, "a|0", "-", `{"a": [2]}`},
		{"element added behind", "{\"a\": [\n  1,\n  2 // mine\n]}", "a|0", "{}", "{\"a\": [\n  2 // mine\n]}"},
		{"comment added beside", "{\n  \"a\": 1,\n  \"b\": 2 // mine\n}", "b", "-", "{\n  \"a\": 1\n  // mine\n}"},
		{"comment keeps a parent", "{\"a\": {\n  // mine\n  \"b\": 2}}", "a|b", "{}", "{\"a\": {\n  // mine\n  }}"},
		{"all duplicates", `{"a": 1, "b": 2, "a": 3}`, "a", "-", `{"b": 2}`},
		{"hidden duplicate stays hidden", `{"h": {"a": 1}, "h": {"a": 2}}`, "h|a", "-", `{"h": {"a": 1}, "h": {}}`},
		{"null comes back", `{"a": {"b": 1}}`, "a", `{"a": null}`, `{"a": null}`},
		{"broken original", `{"a": 1, "b": 2}`, "b", "{", `{"a": 1}`},
	})
}

func TestStrict(t *testing.T) {
	for src, want := range map[string]string{
		"":                          "<nil>",
		"\uFEFF{\"a\": \"// ,]\"}":  "<nil>",
		"[1]":                       "<nil>",
		"{\n  // c\n  \"a\": [1,]}": "line 2, column 3: standard JSON has no comments",
		`{"a\"": [1, /* c */ ]}`:    "line 1, column 11: standard JSON has no trailing commas",
		"{,":                        "line 1, column 2: invalid character ',' at start of value",
	} {
		same(t, src, fmt.Sprint(edit.Strict([]byte(src))), want)
	}
}
