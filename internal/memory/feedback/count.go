package feedback

import (
	"time"

	"github.com/ao/ao/internal/memory/store"
)

// Kind is something that is counted by the day.
type Kind string

// The kinds.
const (
	APIFailure Kind = "api-failure"
	// RepeatWithFix is an error seen before, for which a fix was given.
	RepeatWithFix    Kind = "repeat-with-fix"
	RepeatWithoutFix Kind = "repeat-without-fix"
	Injections       Kind = "injections"
	Tokens           Kind = "tokens"
	Evicted          Kind = "evicted"

	// folded is the number of bytes of a day's journal that are in the store.
	folded Kind = "folded"
)

const day = 24 * time.Hour

// Day numbers the UTC day that holds t, as the table of counts does.
func Day(t time.Time) int64 { return t.Unix() / int64(day/time.Second) }

// Count records that something happened once. A zero time means now.
func Count(tx *store.Tx, namespace string, kind Kind, at time.Time) error {
	if at.IsZero() {
		at = tx.Now()
	}
	return add(tx, Day(at), namespace, kind, 1)
}

func add(tx *store.Tx, day int64, namespace string, kind Kind, n int64) error {
	_, err := tx.Exec(`INSERT INTO feedback_counts VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET n = n + excluded.n`,
		day, namespace, string(kind), n)
	return err
}
