//go:build e2e

package rig

import (
	"encoding/json"
	"net/http"
	"strings"
)

// messagesAPI is Anthropic's Messages API.
type messagesAPI struct{}

type messagesRequest struct {
	Model    string
	Stream   bool
	Tools    []struct{ Name string }
	Messages []struct {
		Role    string
		Content content
	}
}

func (messagesAPI) Parse(r *Request) bool {
	var body messagesRequest
	if r.Path != "/v1/messages" || json.Unmarshal(r.Body, &body) != nil {
		return false
	}
	for _, tool := range body.Tools {
		r.Tools = append(r.Tools, tool.Name)
	}
	var last string
	for _, message := range body.Messages {
		if message.Role == "user" {
			last = string(message.Content)
			r.UserText += last + "\n"
		}
	}
	// Claude Code 2.1.358 keeps its tools in the request for a summary.
	r.Side = len(r.Tools) == 0 || strings.Contains(last, "create a detailed summary")
	return true
}

func (messagesAPI) Answer(w http.ResponseWriter, r Request, m Move) {
	switch {
	case strings.HasSuffix(r.Path, "/count_tokens"):
		writeJSON(w, http.StatusOK, object{"input_tokens": 100})
	case m == Move{}:
		writeJSON(w, http.StatusNotFound, object{})
	case m.Status != 0:
		writeJSON(w, m.Status, object{"type": "error", "error": object{"type": "api_error", "message": "scripted failure"}})
	default:
		writeMessage(w, r, m)
	}
}

func writeMessage(w http.ResponseWriter, r Request, m Move) {
	var body messagesRequest
	_ = json.Unmarshal(r.Body, &body) // Parse accepted it
	stop, block := "end_turn", object{"type": "text", "text": m.Text}
	start, delta := object{"type": "text", "text": ""}, object{"type": "text_delta", "text": m.Text}
	if m.Call != nil {
		id := newID("toolu")
		stop, block = "tool_use", object{"type": "tool_use", "id": id, "name": m.Call.Name, "input": m.Call.Args}
		start = object{"type": "tool_use", "id": id, "name": m.Call.Name, "input": object{}}
		delta = object{"type": "input_json_delta", "partial_json": toJSON(m.Call.Args)}
	}
	usage := object{"input_tokens": m.Tokens, "output_tokens": 10}
	message := object{"id": newID("msg"), "type": "message", "role": "assistant", "model": body.Model, "content": []object{}, "usage": usage}
	if !body.Stream {
		message["content"], message["stop_reason"] = []object{block}, stop
		writeJSON(w, http.StatusOK, message)
		return
	}
	writeEvents(w,
		object{"type": "message_start", "message": message},
		object{"type": "content_block_start", "index": 0, "content_block": start},
		object{"type": "content_block_delta", "index": 0, "delta": delta},
		object{"type": "content_block_stop", "index": 0},
		object{"type": "message_delta", "delta": object{"stop_reason": stop}, "usage": usage},
		object{"type": "message_stop"})
}
