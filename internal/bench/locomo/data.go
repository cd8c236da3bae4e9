package main

import (
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// conversation is one sample of a LoCoMo file.
type conversation struct {
	turns     []turn
	questions []question
}

// turn is a line for `ao import`, which keeps dia_id as an unknown key and does not index it.
type turn struct {
	Text    string `json:"text"`
	Session string `json:"session"`
	ID      string `json:"dia_id"`
}

type question struct {
	Text     string   `json:"question"`
	Category int      `json:"category"`
	Evidence []string `json:"evidence"`
}

// load reads a LoCoMo file. It keeps the questions of categories 1 to 4 that
// cite evidence; those of category 5 have no answer in the conversation.
func load(path string) ([]conversation, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var samples []struct {
		Sessions  map[string]json.RawMessage `json:"conversation"`
		Questions []question                 `json:"qa"`
	}
	if err := json.Unmarshal(data, &samples); err != nil {
		return nil, fmt.Errorf("%s is not a LoCoMo file: %w", path, err)
	}
	conversations := make([]conversation, len(samples))
	for i, sample := range samples {
		c := &conversations[i]
		if c.turns, err = turnsOf(sample.Sessions); err != nil {
			return nil, fmt.Errorf("%s: sample %d: %w", path, i+1, err)
		}
		for _, q := range sample.Questions {
			if q.Evidence = turnIDs(q.Evidence); q.Category >= 1 && q.Category <= 4 && len(q.Evidence) > 0 {
				c.questions = append(c.questions, q)
			}
		}
	}
	return conversations, nil
}

func turnsOf(sessions map[string]json.RawMessage) ([]turn, error) {
	var turns []turn
	for n := range len(sessions) + 1 {
		name := "session_" + strconv.Itoa(n)
		if sessions[name] == nil {
			continue
		}
		var said []struct {
			Speaker, Text string
			ID            string `json:"dia_id"`
		}
		if err := json.Unmarshal(sessions[name], &said); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		for _, s := range said {
			turns = append(turns, turn{Text: s.Speaker + ": " + s.Text, Session: name, ID: s.ID})
		}
	}
	return turns, nil
}

var turnID = regexp.MustCompile(`D:?(\d+):0*(\d+)`)

// turnIDs finds the distinct ids in evidence, a few of whose entries hold several or are misspelt.
func turnIDs(evidence []string) []string {
	var ids []string
	for _, match := range turnID.FindAllStringSubmatch(strings.Join(evidence, " "), -1) {
		ids = append(ids, "D"+match[1]+":"+match[2])
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}
