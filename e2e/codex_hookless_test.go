//go:build e2e

package e2e

import (
	"strings"
	"testing"

	"github.com/ao/ao/contract"
	"github.com/ao/ao/e2e/internal/rig"
)

func TestCodexWithoutHooksStartsAndStopsInTheSandbox(t *testing.T) {
	for _, sandbox := range []string{"read-only", "workspace-write"} {
		t.Run(sandbox, func(t *testing.T) {
			t.Parallel()
			w := rig.New(t, rig.Codex110)
			w.WriteFile("~/.codex/config.toml", `notify = ["`+w.WriteFile("~/bell", "#!/bin/sh\necho \"$@\" > ~/rung\n")+`", "--loud"]`+"\n")
			w.AO("remember", stagingFact)
			w.AO("setup", "--yes")
			got := w.Play(rig.Codex110, rig.Session{Prompt: "Hello.", Args: []string{"-s", sandbox}, Script: []rig.Step{
				rig.Shell("touch ~/outside"), obey("start"), obey("start"), obey("stop"), obey("stop"), rig.Say("All done."),
			}})
			got.WantSaw(stagingFact, ": closed", "already closed")
			got.WantUnseen("cannot write")
			if w.Exists("~/outside") {
				t.Error("the sandbox is not in force, so this shows nothing")
			}
			waitUntil(t, "both notify programs have run", func() bool {
				return handledEvents(t, w)[contract.Stop] == 1 && w.Exists("~/rung") && strings.Contains(w.ReadFile("~/rung"), "All done.")
			})
			if rung := w.ReadFile("~/rung"); !strings.HasPrefix(rung, `--loud {"type":"agent-turn-complete"`) {
				t.Errorf("the user's program got %s", rung)
			}
			if counts := handledEvents(t, w); counts[contract.SessionStart] != 1 || counts[contract.SessionEnd] != 1 {
				t.Errorf("handled %v, want one start and one end", counts)
			}
		})
	}
}

func TestCodexWithoutTheRuleStillReadsMemory(t *testing.T) {
	rig.Each(t, everyCodex(), func(_ *testing.T, w *rig.World, client rig.Client) {
		w.AO("remember", stagingFact)
		got := w.Run(client, "Hello.", rig.Shell(w.Bin+"/ao codex start"), rig.Shell(w.Bin+"/ao codex stop"))
		got.WantSaw(stagingFact, "the memories were only read", "not recorded")
	})
}

func TestCodexRun(t *testing.T) {
	rig.Each(t, everyCodex(), func(t *testing.T, w *rig.World, client rig.Client) {
		const awkward = "the motto is \"it's \\n café\" = $HOME"
		via := []string{"ao", "codex", "run", "--"}
		inputs := recordInputs(t, w, contract.SessionEnd)
		w.WriteFile("~/.codex/config.toml", "developer_instructions = 'Answer in verse.'\n")
		w.AO("remember", awkward)
		got := w.Play(client, rig.Session{Prompt: "Hello.", Via: via})
		got.WantSaw(awkward, "Answer in verse.")
		got.WantNoExtraTurn()
		if ended := inputs(); len(ended) != 1 || !w.Exists(ended[0].TranscriptPath) || ended[0].TranscriptPath == "" {
			t.Errorf("want one SessionEnd with the rollout, got %+v", ended)
		}
		w.Play(client, rig.Session{Prompt: "Again.", Via: via, Resume: true}).WantSaw(awkward, "Hello.")

		failing := rig.Session{Prompt: "Hello.", Script: []rig.Step{rig.APIError(401)}, MayFail: true}
		want := w.Play(client, failing).Exit
		if failing.Via = via; want == 0 || w.Play(client, failing).Exit != want {
			t.Errorf("the status is not Codex's %d", want)
		}
		if n := len(inputs()); n != 3 {
			t.Errorf("%d of 3 runs were closed out", n)
		}
	})
}

func TestCodexRunGivesContextOnceAfterSetup(t *testing.T) {
	for name, flags := range map[string][]string{"trusted": {"--trust"}, "untrusted": nil} {
		t.Run(name, func(t *testing.T) {
			rig.Each(t, everyCodex(), func(t *testing.T, w *rig.World, client rig.Client) {
				w.AO("remember", stagingFact)
				w.AO(append([]string{"setup", "--yes"}, flags...)...)
				w.Play(client, rig.Session{Prompt: "Hello.", Via: []string{"ao", "codex", "run", "--"}}).WantSaw(stagingFact)
				if counts := handledEvents(t, w); counts[contract.SessionStart] != 1 {
					t.Errorf("handled %v, want one start", counts)
				}
			})
		})
	}
}
