//go:build e2e

package rig

import (
	"encoding/json"
	"net/http"
	"strings"
)

// generateAPI is Google's generateContent API.
type generateAPI struct{}

func (generateAPI) Parse(r *Request) bool {
	var body struct {
		Tools    []struct{ FunctionDeclarations []struct{ Name string } }
		Contents []struct {
			Role  string
			Parts content
		}
	}
	if !strings.HasSuffix(r.Path, "enerateContent") || json.Unmarshal(r.Body, &body) != nil {
		return false
	}
	for _, group := range body.Tools {
		for _, tool := range group.FunctionDeclarations {
			r.Tools = append(r.Tools, tool.Name)
		}
	}
	for _, message := range body.Contents {
		if message.Role == "user" {
			r.UserText += string(message.Parts)
		}
	}
	r.Side = len(r.Tools) == 0
	return true
}

func (generateAPI) Answer(w http.ResponseWriter, r Request, m Move) {
	part := object{"text": m.Text}
	if m.Call == nil && r.Offers("complete_task") {
		// A subagent of Gemini CLI has its last word through this tool.
		m.Call = &ToolCall{Name: "complete_task", Args: Args{"result": Args{"response": m.Text}}}
	}
	if m.Call != nil {
		part = object{"functionCall": object{"id": newID("call"), "name": m.Call.Name, "args": m.Call.Args}}
	}
	answer := object{
		"candidates":    []object{{"content": object{"role": "model", "parts": []object{part}}, "finishReason": "STOP"}},
		"usageMetadata": object{"promptTokenCount": m.Tokens, "candidatesTokenCount": 10, "totalTokenCount": m.Tokens + 10},
	}
	switch {
	case strings.HasSuffix(r.Path, ":countTokens"):
		writeJSON(w, http.StatusOK, object{"totalTokens": 100})
	case m == Move{}:
		writeJSON(w, http.StatusNotFound, object{})
	case m.Status != 0:
		writeJSON(w, m.Status, object{"error": object{"code": m.Status, "message": "scripted failure"}})
	case strings.HasSuffix(r.Path, ":streamGenerateContent"):
		writeEvents(w, answer)
	default:
		writeJSON(w, http.StatusOK, answer)
	}
}
