package feedback

import (
	"context"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/ao/ao/internal/memory/store"
)

func TestMaturityRisesAndFalls(t *testing.T) {
	w := newWorld(t)
	id := w.add(store.Memory{Text: "a fact"})
	var steps []string
	for i, verdict := range strings.Repeat("+", 5) + strings.Repeat("-", 13) + "++" {
		w.write(func(tx *store.Tx) error {
			change, err := Give(tx, "app", id, map[rune]float64{'+': Helpful, '-': Harmful}[verdict])
			if change.Maturity != change.MaturityBefore {
				steps = append(steps, fmt.Sprint(i+1, " ", change.Maturity))
			}
			return err
		})
	}
	if got, want := strings.Join(steps, ", "), "3 candidate, 5 established, 9 candidate, 14 provisional, 17 anti-pattern, 20 provisional"; got != want {
		t.Errorf("got %s\nwant %s", got, want)
	}
}

func TestEviction(t *testing.T) {
	w := newWorld(t)
	old, recent := w.now.AddDate(0, 0, -91), w.now.AddDate(0, 0, -89)
	want := map[string]bool{}
	for _, m := range []store.Memory{
		{Text: "evict: poor and unused", Created: old, Utility: 0.25, LastUsed: old},
		{Text: "evict: captured and never used", Created: old, Origin: store.FromCapture},
		{Text: "poor but in use", Created: old, Utility: 0.25, LastUsed: recent},
		{Text: "captured lately", Created: recent, Origin: store.FromCapture},
		{Text: "captured and once used", Created: old, Origin: store.FromCapture, LastUsed: old},
		{Text: "the user's own", Created: old},
		{Text: "a rule", Created: old, Utility: 0.25, Tags: []string{"rule"}},
		{Text: "established", Created: old, Origin: store.FromCapture, Maturity: store.Established},
	} {
		want[w.add(m)] = strings.HasPrefix(m.Text, "evict")
	}
	for _, archived := range []int{2, 0} {
		result, err := Maintain(t.Context(), w.store)
		if w.must(err); len(result.Archived) != archived {
			t.Errorf("archived %v, want %d", result.Archived, archived)
		}
	}
	for id, archived := range want {
		if m := w.get(id); m.Archived != archived {
			t.Errorf("%q: archived is %v", m.Text, m.Archived)
		}
	}
}

func TestWhatIsCapturedLateGetsItsFullTime(t *testing.T) {
	w := newWorld(t)
	m := w.get(w.add(store.Memory{Text: "from an old transcript", Created: w.now.AddDate(-1, 0, 0), Origin: store.FromCapture}))
	w.write(func(tx *store.Tx) error { return Captured(tx, &m) })
	for _, step := range []struct{ days, archived, rows int }{{0, 0, 1}, {89, 0, 1}, {2, 1, 0}} {
		w.now = w.now.AddDate(0, 0, step.days)
		result, err := Maintain(t.Context(), w.store)
		w.must(err)
		if rows := w.number(`SELECT count(*) FROM feedback_backdated`); len(result.Archived) != step.archived || rows != step.rows {
			t.Errorf("%+v: archived %v, with %d rows left", step, result.Archived, rows)
		}
	}
}

func TestAWriterGetsInDuringLongUpkeep(t *testing.T) {
	w := newWorld(t)
	const total = 20 * chunk
	w.write(func(tx *store.Tx) (err error) {
		for i := 0; i < total && err == nil; i++ {
			_, _, err = tx.Add(store.Memory{Namespace: "app", Text: fmt.Sprint("fact ", i), Origin: store.FromCapture, Created: w.now.AddDate(-1, 0, 0)})
		}
		return err
	})
	ctx, stop := context.WithCancel(t.Context())
	upkeep, done := store.New(w.env), make(chan struct{})
	defer func() { stop(); <-done; upkeep.Close() }()
	go func() {
		defer close(done)
		_, _ = Maintain(ctx, upkeep) // stopped half way
	}()
	archived := 0
	for giveUp := time.Now().Add(time.Minute); archived == 0 && time.Now().Before(giveUp); time.Sleep(time.Millisecond) {
		archived = w.number(`SELECT count(*) FROM memories WHERE archived`)
	}
	if archived == 0 || archived == total {
		t.Errorf("a writer got in with %d of %d archived", archived, total)
	}
}

func TestOldBookkeepingIsPruned(t *testing.T) {
	w := newWorld(t)
	id := w.add(store.Memory{Text: "a fact"})
	w.show("old", true, id)
	w.batch(everything)
	w.now = w.now.AddDate(0, 0, MaxDays+1)
	w.show("new", true, id)
	w.batch(everything)
	_, err := Maintain(t.Context(), w.store)
	w.must(err)
	if rows := w.number(`SELECT (SELECT count(*) FROM feedback_sessions) + (SELECT count(*) FROM feedback_citations)`); rows != 2 || w.number(tokensCounted) != 10 {
		t.Errorf("%d rows and %d tokens, want only the new session's", rows, w.number(tokensCounted))
	}
}

func TestBatchKeepsItsLimits(t *testing.T) {
	w := newWorld(t)
	id := w.add(store.Memory{Text: "a fact"})
	w.show("too old", true, id)
	w.now = w.now.AddDate(0, 0, 3)
	for _, session := range []string{"a", "b", "c"} {
		w.show(session, true, id)
	}
	if got := w.batch(Limits{Days: 2, MaxSessions: 2}); len(got.Sessions) != 2 || got.Sessions[0].Session != "a" || got.Remaining != 1 {
		t.Errorf("two sessions: %+v", got)
	}
	if got := w.batch(Limits{Days: 2, MaxRuntime: time.Nanosecond}); len(got.Sessions) != 0 || got.Remaining != 1 {
		t.Errorf("no time: %+v", got)
	}
}

func TestUpkeepCreatesNoStore(t *testing.T) {
	w := newWorld(t)
	w.show("s", true, "id")
	w.batch(everything)
	_, err := Maintain(t.Context(), w.store)
	if _, statErr := os.Stat(w.store.Path()); err != nil || statErr == nil {
		t.Errorf("error %v; the store: %v", err, statErr)
	}
}
