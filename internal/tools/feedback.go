package tools

import (
	"context"
	"errors"
	"fmt"

	"github.com/ao/ao/internal/memory/feedback"
	"github.com/ao/ao/internal/memory/store"
)

// FeedbackInput is a verdict on a memory.
type FeedbackInput struct {
	ID      string   `json:"id" jsonschema:"The memory"`
	Helpful *bool    `json:"helpful,omitempty" jsonschema:"true if it helped, false if it misled"`
	Reward  *float64 `json:"reward,omitempty" jsonschema:"In place of helpful: from 0 (harmful) to 1 (helpful)"`
}

// Feedback rewards a memory.
func (b *Box) Feedback(ctx context.Context, in FeedbackInput) (string, error) {
	reward := feedback.Harmful
	switch {
	case (in.Helpful == nil) == (in.Reward == nil):
		return "", errors.New("give either helpful (true or false) or reward (0 to 1)")
	case in.Reward != nil:
		reward = *in.Reward
	case *in.Helpful:
		reward = feedback.Helpful
	}
	var change feedback.Change
	_, err := b.change(ctx, in.ID, func(tx *store.Tx, m store.Memory) (_ store.Memory, err error) {
		change, err = feedback.Give(tx, b.namespace, m.ID, reward)
		return m, err
	})
	return fmt.Sprintf("The utility of %s went from %.2f to %.2f; it is %s.", change.ID, change.UtilityBefore, change.Utility, change.Maturity), err
}
