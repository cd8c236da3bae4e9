//go:build e2e

package e2e

import (
	"testing"

	"github.com/ao/ao/e2e/internal/rig"
)

// These tests leave ao out. When one fails, a client or the rig has changed.

func rigClients() []rig.Client {
	return []rig.Client{rig.Claude, rig.Codex, rig.Codex115, rig.Codex110, rig.Gemini, rig.Copilot, rig.OpenCode}
}

func TestRigPlaysNeutralSteps(t *testing.T) {
	rig.Each(t, rigClients(), func(t *testing.T, w *rig.World, client rig.Client) {
		w.WriteFile("notes.txt", "kept in a file\n")
		got := w.Run(client, "Fix the sum.",
			rig.Write("sum.sh", "# adds\necho sum=$((40 - 2))\n"),
			rig.Edit("sum.sh", "40 - 2", "40 + 2"),
			rig.Read("notes.txt"),
			rig.Shell("sh sum.sh"),
			rig.Compute(func(r rig.Request) rig.Step {
				if r.Has("sum=42") {
					return rig.Shell("touch computed")
				}
				return rig.Shell("true")
			}))
		got.WantSaw("Fix the sum.", "kept in a file", "sum=42")
		got.WantNoExtraTurn()
		if !w.Exists("computed") {
			t.Error("the computed step did not run")
		}
		w.Play(client, rig.Session{Prompt: "Go on.", Resume: true}).WantSaw("sum=42", "Go on.")
	})
}

func TestRigFailsATurn(t *testing.T) {
	rig.Each(t, rigClients(), func(t *testing.T, w *rig.World, client rig.Client) {
		got := w.Play(client, rig.Session{Prompt: "Hello.", Script: []rig.Step{rig.APIError(401)}, MayFail: true})
		if got.Exit == 0 || len(got.Turns) == 0 {
			t.Errorf("exit %d after %d turns, want a failure from the model", got.Exit, len(got.Turns))
		}
	})
}

func TestRigForcesCompaction(t *testing.T) {
	rig.Each(t, []rig.Client{rig.Claude, rig.Codex, rig.Codex115, rig.Codex110, rig.Gemini, rig.OpenCode}, func(_ *testing.T, w *rig.World, client rig.Client) {
		// Gemini CLI summarises only what came before the latest prompt.
		w.Run(client, "Start.", rig.Shell("seq 1000"))
		got := w.Play(client, rig.Session{Prompt: "Go on.", Resume: true, Summary: "the story so far", Script: []rig.Step{
			rig.Shell("echo one").Tokens(990_000),
		}})
		got.WantSaw("the story so far")
		got.WantNoExtraTurn()
	})
}

func TestRigScriptsSubagents(t *testing.T) {
	rig.Each(t, []rig.Client{rig.Claude, rig.Codex, rig.Gemini, rig.Copilot, rig.OpenCode}, func(t *testing.T, w *rig.World, client rig.Client) {
		got := w.Run(client, "Delegate.", rig.Subagent("Count the files.", rig.Shell("printf count=%s 42"), rig.Say("There are many.")))
		got.WantSaw("There are many.")
		got.WantUnseen("count=42")
		got.WantNoExtraTurn()
		if len(got.Subagents) != 2 || !got.Subagents[1].Has("count=42") {
			t.Errorf("the subagent took %d turns, want 2 with its command's output in the second", len(got.Subagents))
		}
	})
}
