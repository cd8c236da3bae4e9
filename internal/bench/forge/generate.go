package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"time"
)

type fields map[string]any

// session writes a transcript in Claude Code's format.
type session struct {
	out          *bufio.Writer
	lines, bytes int
}

// generate writes turns until the file has the size. Each reads, edits and
// tests; one in so many also meets an error of its own, fixes it and commits
// with a reason. One line is damaged.
func generate(path string, size, every int) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	defer file.Close()
	s := &session{out: bufio.NewWriter(file)}
	for turn := 0; s.bytes < size; turn++ {
		if s.turn(turn, turn%every == 0); turn == 1 {
			fmt.Fprintln(s.out, `{"type":"user","message":{"content":"cut sho`)
		}
	}
	return s.out.Flush()
}

func (s *session) turn(n int, teaches bool) {
	name := fmt.Sprint("Handler", n)
	file := fmt.Sprintf("/work/shop/pkg%d/handler.go", n%50)
	source := strings.Repeat("func (s *Server) "+name+"(w http.ResponseWriter, r *http.Request) {\n\ts.log(\"request\", r.URL)\n}\n\n", 60)
	passes := strings.Repeat("ok  \texample.com/shop/pkg\t0.31s\n", 30)
	s.line("user", "Make "+name+" refuse a request that has no account, and add a test for it.", nil)
	for range 3 {
		s.tool("Read", fields{"file_path": file}, source, fields{"type": "text", "file": fields{"filePath": file, "content": source}})
		s.shell("grep -rn "+name+" . | head -40", source[:2000])
	}
	if teaches {
		s.shell("go test ./... 2>&1 | tail -40", passes+"--- FAIL: Test"+name+" (0.00s)\n    handler_test.go:31: "+name+" accepted a request without an account\nFAIL\n")
	}
	s.say("The handler never looks at the account before it serves the request.")
	s.tool("Edit", fields{"file_path": file, "old_string": "s.serve(w, r)", "new_string": "if r.Account == nil {\n\treturn\n}\ns.serve(w, r)"},
		"The file has been updated.", fields{"filePath": file, "originalFile": source})
	s.shell("go test ./... 2>&1 | tail -40", passes)
	if teaches {
		s.shell("git commit -am 'Check the account in "+name+"' -m 'A request without an account reached the ledger, because the check ran only after the body had been served.'", "1 file changed")
	}
	s.say("`" + name + "` now refuses a request that has no account. All tests pass.")
}

func (s *session) say(text string) {
	s.line("assistant", []fields{{"type": "text", "text": text}}, nil)
}

func (s *session) shell(command, output string) {
	s.tool("Bash", fields{"command": command}, output, fields{"stdout": output, "stderr": "", "interrupted": false})
}

func (s *session) tool(name string, input fields, output string, result fields) {
	id := fmt.Sprint("toolu_", s.lines)
	s.line("assistant", []fields{{"type": "tool_use", "id": id, "name": name, "input": input}}, nil)
	s.line("user", []fields{{"type": "tool_result", "tool_use_id": id, "content": output}}, result)
}

func (s *session) line(role string, content any, result fields) {
	s.lines++
	data, _ := json.Marshal(fields{ // maps of strings always encode
		"type": role, "uuid": fmt.Sprint(s.lines), "parentUuid": fmt.Sprint(s.lines - 1), "sessionId": "bench", "cwd": "/work/shop", "version": "2.1.358",
		"timestamp": time.Unix(1_780_000_000+int64(s.lines), 0).UTC(), "message": fields{"role": role, "content": content}, "toolUseResult": result,
	})
	s.bytes += len(data) + 1
	fmt.Fprintf(s.out, "%s\n", data)
}
