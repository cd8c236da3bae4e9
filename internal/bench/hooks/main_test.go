//go:build unix

package main

import (
	"strings"
	"testing"
)

func TestBenchmarkRunsOnATinyStore(t *testing.T) {
	if testing.Short() {
		t.Skip("builds ao")
	}
	var out strings.Builder
	if err := (&bench{out: &out, rounds: 1}).run([]string{"500"}); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"500 memories: import", "recalled 1 of 1", "PreToolUse, 50 rules", "PostToolUse, 10 MB"} {
		if !strings.Contains(out.String(), want) {
			t.Errorf("no %q in:\n%s", want, &out)
		}
	}
}
