package tools

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/ao/ao/internal/memory/feedback"
	"github.com/ao/ao/internal/memory/graph"
)

// fullPatience keeps a full consolidation within the minute that clients allow a tool.
const fullPatience = 20 * time.Second

// ConsolidateInput chooses a pass.
type ConsolidateInput struct {
	Action string `json:"action,omitempty" jsonschema:"full (the default) covers all memories; ripple only the latest 100"`
}

// Consolidation is what a pass did.
type Consolidation struct{ graph.Consolidation }

// Consolidate merges duplicates and links memories.
func (b *Box) Consolidate(ctx context.Context, in ConsolidateInput) (Consolidation, error) {
	pass, patience := graph.Consolidate, fullPatience
	switch in.Action {
	case "", "full":
	case "ripple":
		pass, patience = graph.Ripple, lockPatience
	default:
		return Consolidation{}, fmt.Errorf("action is %.40q: use full or ripple", in.Action)
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	done, err := pass(ctx, b.store, b.namespace)
	return Consolidation{done}, err
}

func (c Consolidation) String() string {
	if c.Read == 0 {
		return "Nothing new to consolidate.\n"
	}
	var out strings.Builder
	fmt.Fprintf(&out, "Memories read: %d. Links made: %d. Duplicates merged: %d.\n", c.Read, c.Links, c.Merged)
	for _, pair := range c.Merges {
		fmt.Fprintf(&out, "- %s is archived, superseded by %s\n", pair.ID, pair.Other)
	}
	for _, pair := range c.Similar {
		fmt.Fprintf(&out, "- %s and %s are alike but may disagree; both are kept\n", pair.ID, pair.Other)
	}
	if c.Partial {
		out.WriteString("Time ran out. Run it again to go on.\n")
	}
	return out.String()
}

// Idleness is the upkeep done and the work left open.
type Idleness struct {
	Consolidation Consolidation `json:"consolidation"`
	// Matured and Archived count the memories, of any project, that changed maturity or proved useless.
	Matured  int            `json:"matured"`
	Archived int            `json:"archived"`
	Threads  []graph.Thread `json:"threads"`
}

// Idle does bounded upkeep and lists the open threads.
func (b *Box) Idle(ctx context.Context, _ struct{}) (Idleness, error) {
	ctx, cancel := context.WithTimeout(ctx, lockPatience)
	defer cancel()
	done, threads, err := graph.Idle(ctx, b.store, b.namespace)
	if err != nil {
		return Idleness{}, err
	}
	brief, stop := context.WithTimeout(ctx, time.Second)
	defer stop()
	kept, err := feedback.Maintain(brief, b.store)
	if brief.Err() == nil { // otherwise the next call goes on
		b.note(err)
	}
	return Idleness{Consolidation{done}, len(kept.Matured), len(kept.Archived), append([]graph.Thread{}, threads...)}, nil
}

func (i Idleness) String() string {
	var out strings.Builder
	out.WriteString(i.Consolidation.String())
	if i.Matured+i.Archived > 0 {
		fmt.Fprintf(&out, "Changed in maturity: %d. Archived as unused: %d.\n", i.Matured, i.Archived)
	}
	if len(i.Threads) == 0 {
		return out.String() + "No open threads.\n"
	}
	out.WriteString("Open threads:\n")
	for _, thread := range i.Threads {
		out.WriteString("- " + describe(&thread.Memory, 400) + "\n")
		if near := thread.Association; near != nil {
			fmt.Fprintf(&out, "  May help, by %s: %s\n", gist(near.Via, 100), describe(&near.Memory, 400))
		}
	}
	return out.String()
}
