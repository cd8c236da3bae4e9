package manual

import (
	"testing"

	"github.com/ao/ao/contract/adaptertest"
)

func TestConformance(t *testing.T) {
	if err := adaptertest.Check(New(), adaptertest.Fixtures{}); err != nil {
		t.Fatal(err)
	}
}
