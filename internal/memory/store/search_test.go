package store

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"testing"
)

func search(t testing.TB, s *Store, q Query) (texts []string) {
	t.Helper()
	q.Namespace = "p"
	hits, err := View(t.Context(), s, func(tx *Tx) ([]Hit, error) { return tx.Search(q) })
	check(t, err)
	for _, hit := range hits {
		if !(hit.Score > 0) || math.IsInf(hit.Score, 0) {
			t.Errorf("%q scores %v", hit.Text, hit.Score)
		}
		texts = append(texts, hit.Text)
	}
	return texts
}

func TestSearchFinds(t *testing.T) {
	s := newStore(t)
	add(t, s,
		Memory{Text: "parseConfig rejects tabs"},
		Memory{Text: "we can't load PROJ-12 yet"},
		Memory{Text: "数据库连接池的上限是五十"},
		Memory{Text: "ステージングは再起動が必要"},
		Memory{Text: "rate limit applies by account", Namespace: Global},
		Memory{Text: "limit account by hourly rate"},
		Memory{Text: "quarterly", Tags: []string{"billing"}, Files: []string{"pay/invoice.go"}},
		Memory{Text: "parse config elsewhere", Namespace: "q"},
		Memory{Text: "parse config once", Archived: true},
		Memory{Text: "parse config twice", SupersededBy: "x"},
	)
	for query, want := range map[string][]string{
		"parse config":              {"parseConfig rejects tabs"},
		"parse_config":              {"parseConfig rejects tabs"},
		`can't load PROJ-12 AND "x`: {"we can't load PROJ-12 yet"},
		"连接池":                       {"数据库连接池的上限是五十"},
		"池":                         {"数据库连接池的上限是五十"},
		"再起動":                       {"ステージングは再起動が必要"},
		"rate limits":               {"rate limit applies by account", "limit account by hourly rate"},
		"billing":                   {"quarterly"},
		"invoice.go":                {"quarterly"},
		"the * OR":                  nil,
	} {
		if got := search(t, s, Query{Text: query}); !slices.Equal(got, want) {
			t.Errorf("%q: got %q, want %q", query, got, want)
		}
	}
	if got := search(t, s, Query{Text: "parse", Scope: Scope{All: true}, Stale: true}); len(got) != 3 {
		t.Errorf("all namespaces and stale ones: got %q", got)
	}
}

func TestNeighboursFollowTheMatch(t *testing.T) {
	s := newStore(t)
	add(t, s,
		Memory{Text: "why is the nightly export slow?", Session: "a"},
		Memory{Text: "unrelated", Session: "b"},
		Memory{Text: "it lacked an index", Session: "a"},
	)
	want := []string{"why is the nightly export slow?", "it lacked an index"}
	if got := search(t, s, Query{Text: "slow nightly export"}); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
	if got := search(t, s, Query{Text: "slow nightly export", Unasked: true}); !slices.Equal(got, want[:1]) {
		t.Errorf("unasked: got %q", got)
	}
}

func TestCrowdHidesNothing(t *testing.T) {
	s := newStore(t)
	memories := []Memory{{Text: "deploy webhook rules", Tags: []string{"wanted"}}, {Text: "canary rollout"}}
	for i := range 700 {
		memories = append(memories, Memory{Text: fmt.Sprint("deploy webhook ", i)}, Memory{Text: fmt.Sprint("canary rollout ", i), Namespace: "q"})
	}
	add(t, s, memories...)
	if got := search(t, s, Query{Text: "deploy", Tags: []string{"wanted"}}); len(got) != 1 {
		t.Errorf("by tag: got %q", got)
	}
	if got := search(t, s, Query{Text: "canary rollout", Unasked: true}); len(got) != 1 {
		t.Errorf("beside a large namespace: got %q", got)
	}
}

func TestTrackRecordOnlyReorders(t *testing.T) {
	s := newStore(t)
	add(t, s,
		Memory{Text: "cache eviction proven", Utility: 0.9, Maturity: Established},
		Memory{Text: "cache eviction ancient", Created: epoch.AddDate(-1, 0, 0)},
		Memory{Text: "cache eviction harmful", Utility: 0.1, Maturity: AntiPattern},
		Memory{Text: "cache eviction plain"},
		Memory{Text: "unrelated", Utility: 1, Maturity: Established, Priority: 100},
	)
	want := []string{"cache eviction proven", "cache eviction plain", "cache eviction ancient", "cache eviction harmful"}
	if got := search(t, s, Query{Text: "cache eviction", Weighted: true}); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestFreshness(t *testing.T) {
	for _, c := range []struct {
		memory Memory
		want   float64
	}{
		{Memory{Updated: epoch.AddDate(0, 0, -14)}, math.Exp(-0.34)},
		{Memory{Updated: epoch.AddDate(-1, 0, 0)}, 0.1},
		{Memory{Updated: epoch.AddDate(1, 0, 0)}, 1},
		{Memory{Updated: epoch.AddDate(-1, 0, 0), Tags: []string{TagRule}}, 1},
	} {
		if got := c.memory.Standing(epoch).Freshness; math.Abs(got-c.want) > 1e-9 {
			t.Errorf("%v %v: got %v, want %v", c.memory.Updated, c.memory.Tags, got, c.want)
		}
	}
}

// No query is an error, and any text with a term in it finds itself.
func FuzzSearch(f *testing.F) {
	for _, seed := range []string{`can't load PROJ-12 AND "x`, "a NEAR(b c) OR ^d* terms:e -f {g}", "'); DROP TABLE memories; --", "#memories", "\x00\xff池"} {
		f.Add(seed)
	}
	s := newStore(f)
	add(f, s, Memory{Text: "load the project", Session: "s"}, Memory{Text: "drop a table", Session: "s"})
	f.Fuzz(func(t *testing.T, query string) {
		search(t, s, Query{Text: query, Unasked: true})
		search(t, s, Query{Text: query})
		undo := errors.New("undo")
		err := s.Write(t.Context(), func(tx *Tx) error {
			m, _, err := tx.Add(Memory{Namespace: "p", Text: query})
			if err != nil || len(m.Text) > queryEnd || len(queryTerms(m.Text)) == 0 {
				return undo
			}
			hits, err := tx.Search(Query{Scope: here, Text: m.Text})
			if err != nil || !slices.ContainsFunc(hits, func(hit Hit) bool { return hit.ID == m.ID }) {
				t.Errorf("%q did not find itself: %v", m.Text, err)
			}
			return undo
		})
		if !errors.Is(err, undo) {
			t.Fatal(err)
		}
	})
}
