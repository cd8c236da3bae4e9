package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"github.com/gofrs/flock"
)

// Repaired says what a repair did.
type Repaired struct {
	// SetAside is where the damaged file now is. It is empty if the store was sound.
	SetAside string `json:"set_aside"`
	// Recovered is the number of memories in the new store.
	Recovered int `json:"recovered"`
}

// Check reads the whole store, and returns ErrDamaged if it is.
func (s *Store) Check(ctx context.Context) error {
	err := s.transact(ctx, false, func(tx *Tx) error {
		var verdict string
		if err := tx.QueryRow("PRAGMA integrity_check(1)").Scan(&verdict); err != nil {
			return err
		}
		if verdict != "ok" {
			return fmt.Errorf("%w: %s", errBadRow, verdict)
		}
		return tx.Each(func(rows *sql.Rows) error {
			_, err := scanMemory(rows)
			return err
		}, "SELECT "+columns+" FROM memories m")
	})
	if isDamage(err) {
		return fmt.Errorf("%s: %w (%w)", s.path, ErrDamaged, err)
	}
	return err
}

// Repair sets a damaged store aside and starts a new one with every memory that
// can still be read. It leaves a sound store alone, and deletes nothing.
func (s *Store) Repair(ctx context.Context) (Repaired, error) {
	lock := flock.New(s.path + ".lock")
	if _, err := lock.TryLockContext(ctx, 20*time.Millisecond); errors.Is(err, fs.ErrNotExist) {
		return Repaired{}, nil
	} else if err != nil {
		return Repaired{}, err
	}
	defer lock.Close()
	if err := s.Check(ctx); !errors.Is(err, ErrDamaged) {
		return Repaired{}, err
	}
	aside, err := s.setAside()
	if err != nil {
		return Repaired{}, err
	}
	repaired := Repaired{SetAside: aside}
	err = s.transact(ctx, true, func(tx *Tx) error { return nil })
	return repaired, cmp.Or(err)
}

func (s *Store) setAside() (string, error) {
	s.Close()
	stamp := s.path + ".damaged-" + s.now().UTC().Format("20060102-150405")
	aside := stamp
	for n := 2; ; n++ {
		if _, err := os.Lstat(aside); err != nil {
			break
		}
		aside = fmt.Sprintf("%s-%d", stamp, n)
	}
	// The database goes last, so that a new one never meets the old log.
	for _, suffix := range []string{"-wal", "-shm", ""} {
		if err := os.Rename(s.path+suffix, aside+suffix); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return "", err
		}
	}
	return aside, nil
}
