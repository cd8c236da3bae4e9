//go:build unix

package store

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestARepairAndATransactionKeepApart(t *testing.T) {
	home := t.TempDir()
	s := storeIn(t, home)
	add(t, s, Memory{Text: "a fact"})
	check(t, s.Close())
	briefly := func() context.Context {
		ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
		t.Cleanup(cancel)
		return ctx
	}

	check(t, s.Read(t.Context(), func(*Tx) error {
		file, err := os.OpenFile(s.Path(), os.O_WRONLY, 0)
		check(t, err)
		_, err = file.WriteString("no longer a database header")
		check(t, errors.Join(err, file.Close()))
		if repaired, err := storeIn(t, home).Repair(briefly()); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("during a transaction, a repair gave %+v, %v", repaired, err)
		}
		return nil
	}))

	release, err := guard(t.Context(), filepath.Dir(s.Path()), true)
	check(t, err)
	if err := storeIn(t, home).Read(briefly(), func(*Tx) error { return nil }); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("during a repair, a transaction gave %v", err)
	}
	release()
	check(t, s.Close())
	if repaired, err := s.Repair(t.Context()); err != nil || repaired.Recovered != 1 {
		t.Errorf("afterwards: %+v, %v", repaired, err)
	}
}
