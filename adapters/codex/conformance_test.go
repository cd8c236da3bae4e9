package codex

import (
	"testing"

	"github.com/ao/ao/contract/adaptertest"
)

func TestConformance(t *testing.T) {
	if err := adaptertest.Check(New(), adaptertest.Fixtures{Payloads: "testdata/payloads/*.json", Transcripts: "testdata/*.jsonl"}); err != nil {
		t.Fatal(err)
	}
}
