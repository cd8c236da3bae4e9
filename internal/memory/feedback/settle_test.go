package feedback

import (
	"testing"

	"github.com/ao/ao/internal/memory/store"
)

var everything = Limits{Days: 30, Reward: 0.7}

func TestRewardsComeFromWhatHappened(t *testing.T) {
	for name, c := range map[string]struct {
		matched bool
		turn    Turn
		utility float64
		used    bool
	}{
		"shown at the start":               {turn: Turn{Outcome: TestsPassed}, utility: 0.5},
		"matched, and nothing came of it":  {matched: true, utility: 0.5},
		"matched, and still failing":       {matched: true, turn: Turn{Outcome: StillFailing}, utility: 0.5},
		"matched, and tests passed":        {matched: true, turn: Turn{Outcome: TestsPassed}, utility: 0.52},
		"used":                             {turn: Turn{Actions: "psql -h localhost:6543"}, utility: 0.52, used: true},
		"used, and a task completed":       {turn: Turn{Actions: "port 6543.", Outcome: TaskCompleted}, utility: 0.54, used: true},
		"used, and still failing":          {turn: Turn{Actions: "PORT=6543", Outcome: StillFailing}, utility: 0.48, used: true},
		"the person said it":               {turn: Turn{Prompt: "try 6543", Actions: "psql -p 6543"}, utility: 0.5},
		"only words of prose are the same": {turn: Turn{Actions: "staging listens on 16543"}, utility: 0.5},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			id := w.add(store.Memory{Text: "staging listens on 6543"})
			before := w.get(id)
			c.turn.Session = "s"
			for range 2 {
				w.show("s", c.matched, id)
				w.turn(c.turn)
				w.batch(everything)
			}
			rewards := 1
			if c.utility == 0.5 {
				rewards = 0
			}
			w.wantRecord(id, c.utility, rewards)
			if m := w.get(id); m.LastUsed.IsZero() == c.used || !m.Updated.Equal(before.Updated) {
				t.Errorf("last used %v, updated %v", m.LastUsed, m.Updated)
			}
		})
	}
}

func TestDirectEvidenceReplacesTheSessionsReward(t *testing.T) {
	w := newWorld(t)
	id := w.add(store.Memory{Text: "run go generate first"})
	reward := func(session string, reward float64) {
		w.write(func(tx *store.Tx) error { return Reward(tx, w.env, session, id, reward) })
	}
	w.show("s", true, id)
	reward("another session", 1)
	w.wantRecord(id, 0.5, 0)
	w.turn(Turn{Session: "s", Outcome: TestsPassed})
	w.wantRecord(id, 0.52, 1)
	reward("s", 0.1)
	reward("s", 1)
	w.batch(everything)
	w.wantRecord(id, 0.46, 1)
	if m := w.get(id); m.HarmfulCount != 1 || m.HelpfulCount != 0 {
		t.Errorf("%d helpful and %d harmful, want one harmful", m.HelpfulCount, m.HarmfulCount)
	}
}
