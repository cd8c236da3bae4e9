package tools

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/ao/ao/internal/code"
	"github.com/ao/ao/internal/memory/graph"
	"github.com/ao/ao/internal/memory/store"
)

const maxClaim = 2000

// VerifyInput is a claim to check.
type VerifyInput struct {
	Claim string `json:"claim" jsonschema:"One short statement, or a memory's id"`
}

// Verification is graph.Verification with its verdict.
type Verification struct {
	Verdict graph.Verdict `json:"verdict"`
	graph.Verification
}

// Verify gathers the evidence on a claim.
func (b *Box) Verify(ctx context.Context, in VerifyInput) (Verification, error) {
	claim := strings.TrimSpace(in.Claim)
	if claim == "" || len(claim) > maxClaim {
		return Verification{}, fmt.Errorf("the claim has %d bytes: give one statement of 1 to %d", len(claim), maxClaim)
	}
	b.syncLearnings(ctx)
	// Most claims name no code, so the index is brought up to date only when it is asked.
	var index *code.Index
	tree := graph.NewTree(ctx, b.root(), sync.OnceValue(func() *code.Index {
		index = b.currentIndex(ctx)
		return index
	}))
	defer func() {
		if index != nil {
			index.Close()
		}
	}()
	var found *graph.Verification
	verify := func(tx *store.Tx) error {
		v, err := graph.Verify(tx, b.namespace, claim, tree)
		found = &v
		return err
	}
	err := b.store.Read(ctx, verify)
	if err == nil && found == nil {
		err = verify(nil)
	}
	if err != nil {
		return Verification{}, err
	}
	return Verification{found.Verdict(), *found}, nil
}

// currentIndex returns nil rather than an old index, which would be false evidence.
func (b *Box) currentIndex(ctx context.Context) (index *code.Index) {
	_, err := code.Ingest(ctx, b.env, b.env.Dir, false)
	if err == nil {
		index, err = code.Open(ctx, b.env, b.env.Dir)
	}
	if _, large := errors.AsType[*code.ConfirmError](err); large {
		b.notef("Symbols were not checked: %v. Run `ao code ingest`.", err)
	} else if err != nil {
		b.notef("Symbols were not checked: %v", err)
	}
	return index
}

func (v Verification) String() string {
	var out strings.Builder
	fmt.Fprintf(&out, "Verdict: %s\n", v.Verdict)
	for _, side := range []struct {
		title    string
		evidence []graph.Evidence
	}{{"For", v.Support}, {"Against", v.Conflict}, {"Related", v.Related}} {
		if len(side.evidence) > 0 {
			out.WriteString(side.title + ":\n")
		}
		for _, e := range side.evidence {
			if e.Memory == nil {
				fmt.Fprintf(&out, "- code: %s\n", e.Reason)
			} else {
				fmt.Fprintf(&out, "- %s\n  %s\n", describe(e.Memory, 400), e.Reason)
			}
		}
	}
	if v.Verdict == graph.Unknown {
		return out.String() + "Nothing known here confirms or contradicts the claim.\n"
	}
	return out.String() + "This compares words and names, not meaning: read the evidence.\n"
}
