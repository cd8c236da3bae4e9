package edit_test

import (
	"strings"
	"testing"

	"github.com/ao/ao/core/edit"
)

func block(body string) string { return "<!-- ao:begin a -->\n" + body + "<!-- ao:end a -->\n" }

func TestMarkdownAdd(t *testing.T) {
	x := block("x\n")
	testAdd(t, edit.Markdown, []addCase{
		{"empty file", "", "a", `"x"`, x},
		{"empty body", "", "a", `""`, block("")},
		{"no final newline", "# T", "a", `"x\n"`, "# T\n\n" + x},
		{"BOM and CRLF", "\uFEFF# T\r\n", "a", `"x"`, "\uFEFF# T\r\n\r\n" + strings.ReplaceAll(x, "\n", "\r\n")},
		{"replace", "up\n" + block("old\n\n") + "down", "a", `"x"`, "up\n" + x + "down"},
		{"markers in a fence", "````\n```\n" + x + "````\n", "a", `"x"`, "````\n```\n" + x + "````\n\n" + x},
		{"fence in a list", "- ```\n  c\n  ```\n", "a", `"x"`, "- ```\n  c\n  ```\n\n" + x},
		{"unclosed fence", "t\n~~~\nc", "a", `"x"`, "t\n\n" + x + "~~~\nc"},
		{"marker in a line", "see <!-- ao:end a -->\n", "a", `"x"`, "see <!-- ao:end a -->\n\n" + x},
		{"marker in the body", "", "a", `"<!-- ao:end a -->\n\\<!-- ao:begin b -->"`, block("\\<!-- ao:end a -->\n\\\\<!-- ao:begin b -->\n")},
		{"open fence in the body", "", "a", "\"```\"", block("```\n")},
	})
}

func TestMarkdownRemove(t *testing.T) {
	x := block("x\n")
	testRemove(t, edit.Markdown, []removeCase{
		{"new file", x, "a", "-", ""},
		{"text added above", "mine\n" + x, "a", "-", "mine\n"},
		{"text added below", "t\n\n" + x + "\nmine\n", "a", "t", "t\n\nmine\n"},
		{"text changed above", "mine\nt\n\n" + x, "a", "t", "mine\nt"},
	})
}
