package redact

import (
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestPassingOverLinesChangesNothing(t *testing.T) {
	pieces := strings.Split(`--|-|_| |	|\"|"|'|:|=|:=|=>|://|@|/|db|api|Secret|pass|word|wd|phrase|pwd|token|credential|s|KEY|_base|hunter2!x9|`+"\n", "|")
	text := rapid.SliceOfN(rapid.SampledFrom(pieces), 3, 12)
	redacted := 0
	for seed := range 20_000 {
		s := strings.Join(text.Example(seed), "")
		for i := range rules {
			if r := &rules[i]; r.suspect != nil {
				want := r.apply(s)
				if got := r.applyToSuspects(s); got != want {
					t.Fatalf("%q became %q, want %q", s, got, want)
				}
				redacted += strings.Count(want, Mark)
			}
		}
	}
	if redacted < 50 {
		t.Errorf("only %d secrets were tried", redacted)
	}
}
