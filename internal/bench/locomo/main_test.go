package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// The sample is made up. Its second question has one of its two turns within reach.
const sample = `[{"conversation": {"speaker_a": "A", "session_1_date_time": "noon",
  "session_1": [{"speaker": "A", "dia_id": "D1:1", "text": "I adopted a parrot"}],
  "session_2": [{"speaker": "B", "dia_id": "D2:1", "text": "My kayak is green"}]},
 "qa": [{"question": "Who has a parrot?", "evidence": ["D1:1"], "category": 4},
  {"question": "What colour is the kayak?", "evidence": ["D2:01; D1:1"], "category": 1},
  {"question": "No evidence", "evidence": [], "category": 3},
  {"question": "Unanswerable", "evidence": ["D1:1"], "category": 5}]}]`

func TestRun(t *testing.T) {
	if testing.Short() {
		t.Skip("builds ao")
	}
	path := filepath.Join(t.TempDir(), "sample.json")
	if err := os.WriteFile(path, []byte(sample), 0o600); err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	if err := run(&out, "", []string{path}); err != nil || !strings.HasSuffix(out.String(), "recall@10        0.750  (2 questions)\n") {
		t.Errorf("%v\n%s", err, &out)
	}
}
