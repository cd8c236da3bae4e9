//go:build e2e

package rig

import (
	"encoding/json"
	"net/http"
	"strings"
)

// responsesAPI is OpenAI's Responses API. A tool in a namespace is named
// "namespace.tool" in requests and calls.
type responsesAPI struct{}

type responsesTool struct {
	Name  string
	Tools []responsesTool
}

func (responsesAPI) Parse(r *Request) bool {
	var body struct {
		Tools []responsesTool
		Input []struct {
			Type, Role string
			Content    content
			Tools      []responsesTool
		}
	}
	if r.Path != "/v1/responses" || json.Unmarshal(r.Body, &body) != nil {
		return false
	}
	var last string
	for _, item := range body.Input {
		body.Tools = append(body.Tools, item.Tools...)
		last = string(item.Content)
		if item.Role == "user" || item.Type == "agent_message" {
			r.UserText += last + "\n"
		}
	}
	for _, tool := range body.Tools {
		if len(tool.Tools) == 0 {
			r.Tools = append(r.Tools, tool.Name)
		}
		for _, inner := range tool.Tools {
			r.Tools = append(r.Tools, strings.TrimPrefix(tool.Name+"."+inner.Name, "functions."))
		}
	}
	r.Side = len(r.Tools) == 0 || strings.Contains(last, "CONTEXT CHECKPOINT COMPACTION")
	return true
}

func (responsesAPI) Answer(w http.ResponseWriter, _ Request, m Move) {
	switch {
	case m == Move{}:
		writeJSON(w, http.StatusNotFound, object{})
	case m.Status != 0:
		writeJSON(w, m.Status, object{"error": object{"message": "scripted failure"}})
	default:
		id, usage := newID("resp"), object{"input_tokens": m.Tokens, "output_tokens": 0, "total_tokens": m.Tokens}
		writeEvents(w,
			object{"type": "response.created", "response": object{"id": id}},
			object{"type": "response.output_item.done", "item": responsesItem(m)},
			object{"type": "response.completed", "response": object{"id": id, "usage": usage}})
	}
}

func responsesItem(m Move) object {
	if m.Call == nil {
		return object{"type": "message", "role": "assistant", "id": newID("msg"), "content": []object{{"type": "output_text", "text": m.Text}}}
	}
	item := object{"call_id": newID("call"), "name": m.Call.Name}
	if namespace, name, ok := strings.Cut(m.Call.Name, "."); ok {
		item["namespace"], item["name"] = namespace, name
	}
	if m.Call.Text != "" {
		item["type"], item["input"] = "custom_tool_call", m.Call.Text
	} else {
		item["type"], item["arguments"] = "function_call", toJSON(m.Call.Args)
	}
	return item
}
