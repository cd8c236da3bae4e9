package graph

import (
	"context"
	"slices"

	"github.com/ao/ao/internal/memory/store"
)

const maxThreads = 5

// Thread is an open error or task.
type Thread struct {
	store.Memory
	// Association, if there is one, is a solution or decision that shares a file, symbol or error with it.
	Association *Linked `json:"association,omitempty"`
}

// Idle runs one Ripple and returns the latest open threads. Its work does not
// grow with the store, and it waits for the write lock only until ctx ends.
func Idle(ctx context.Context, s *store.Store, namespace string) (Consolidation, []Thread, error) {
	done, err := Ripple(ctx, s, namespace)
	if err != nil {
		return done, nil, err
	}
	threads, err := store.View(ctx, s, func(tx *store.Tx) ([]Thread, error) { return openThreads(tx, namespace) })
	return done, threads, err
}

func openThreads(tx *store.Tx, namespace string) (threads []Thread, err error) {
	open, err := tx.List(store.Filter{Scope: store.Scope{Namespace: namespace}, Tags: []string{store.TagOpen}, Limit: maxThreads})
	if err != nil {
		return nil, err
	}
	for _, m := range open {
		near, err := neighbours(tx, namespace, []store.Memory{m})
		if err != nil {
			return nil, err
		}
		thread := Thread{Memory: m}
		if at := slices.IndexFunc(near, settled); at >= 0 {
			thread.Association = &near[at]
		}
		threads = append(threads, thread)
	}
	return threads, nil
}

func settled(m Linked) bool {
	return !m.Has(store.TagOpen) && m.Maturity != store.AntiPattern && (m.Has(store.TagSolution) || m.Has(store.TagDecision))
}
