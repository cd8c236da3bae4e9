//go:build e2e

package rig

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
)

// chatAPI is OpenAI's Chat Completions API.
type chatAPI struct{}

type chatRequest struct {
	Model    string
	Stream   bool
	Tools    []struct{ Function, Custom struct{ Name string } }
	Messages []struct {
		Role    string
		Content content
	}
}

func (chatAPI) Parse(r *Request) bool {
	var body chatRequest
	if r.Path != "/v1/chat/completions" || json.Unmarshal(r.Body, &body) != nil {
		return false
	}
	for _, tool := range body.Tools {
		r.Tools = append(r.Tools, tool.Function.Name+tool.Custom.Name)
	}
	var last string
	for _, message := range body.Messages {
		if message.Role == "user" {
			last = string(message.Content)
			r.UserText += last + "\n"
		}
	}
	// Copilot CLI 1.0.102 keeps its tools in the request for a summary.
	r.Side = len(r.Tools) == 0 || strings.Contains(last, "respond only with the summary text")
	return true
}

func (chatAPI) Answer(w http.ResponseWriter, r Request, m Move) {
	switch {
	case m == Move{}:
		writeJSON(w, http.StatusNotFound, object{})
	case m.Status != 0:
		writeJSON(w, m.Status, object{"error": object{"message": "scripted failure"}})
	default:
		writeCompletion(w, r, m)
	}
}

func writeCompletion(w http.ResponseWriter, r Request, m Move) {
	var body chatRequest
	_ = json.Unmarshal(r.Body, &body) // Parse accepted it
	finish, message := "stop", object{"role": "assistant", "content": m.Text}
	if m.Call != nil {
		call := object{"index": 0, "id": newID("call")}
		if m.Call.Text != "" {
			call["type"], call["custom"] = "custom", object{"name": m.Call.Name, "input": m.Call.Text}
		} else {
			call["type"], call["function"] = "function", object{"name": m.Call.Name, "arguments": toJSON(m.Call.Args)}
		}
		finish, message = "tool_calls", object{"role": "assistant", "tool_calls": []object{call}}
	}
	choice := object{"index": 0, "finish_reason": finish}
	completion := object{
		"id": newID("chatcmpl"), "created": 1, "model": body.Model, "choices": []object{choice},
		"usage": object{"prompt_tokens": m.Tokens, "completion_tokens": 10, "total_tokens": m.Tokens + 10},
	}
	if !body.Stream {
		completion["object"], choice["message"] = "chat.completion", message
		writeJSON(w, http.StatusOK, completion)
		return
	}
	completion["object"], choice["delta"] = "chat.completion.chunk", message
	writeEvents(w, completion)
	fmt.Fprint(w, "data: [DONE]\n\n")
}
