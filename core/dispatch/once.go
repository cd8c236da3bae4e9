package dispatch

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/ao/ao/contract"
)

const (
	// arrivalLife is how long after an event its twin from another entry is expected.
	arrivalLife = 20 * time.Second
	maxArrivals = 64
)

// arrival counts how often one event has come through one entry.
type arrival struct {
	event, entry string
	count        int
	// at is the last time that the event was seen, in Unix seconds.
	at int64
}

// arrivals are saved as one string of words. Every tool call reads and writes
// them, and encoding/json is slow over a list of objects.
type arrivals []arrival

func (as arrivals) MarshalText() ([]byte, error) {
	var text []byte
	for _, a := range as {
		text = fmt.Appendf(text, "%s %s %d %d ", a.event, a.entry, a.count, a.at)
	}
	return text, nil
}

func (as *arrivals) UnmarshalText(text []byte) error {
	for words := strings.Fields(string(text)); len(words) >= 4; words = words[4:] {
		count, countErr := strconv.Atoi(words[2])
		at, err := strconv.ParseInt(words[3], 10, 64)
		if countErr != nil || err != nil {
			return errors.Join(countErr, err)
		}
		*as = append(*as, arrival{words[0], words[1], count, at})
	}
	return nil
}

// count records an arrival and reports whether it is news: whether its entry
// has now brought the event more often than any other. A repeat through the
// same entry is thus always news, and a twin through another never is,
// whichever of them comes first.
func (as *arrivals) count(event, entry string, now time.Time) bool {
	*as = slices.DeleteFunc(*as, func(a arrival) bool { return expired(a.at, now) })
	mine, others := 1, 0
	*as = slices.DeleteFunc(*as, func(a arrival) bool {
		if a.event == event && a.entry == entry {
			mine += a.count
			return true
		}
		if a.event == event {
			others = max(others, a.count)
		}
		return false
	})
	*as = append(*as, arrival{event: event, entry: entry, count: mine})
	as.touch(event, now)
	if len(*as) > maxArrivals {
		// An event's counts go together, or the entry that lost its count would lag for good.
		oldest := (*as)[0].event
		*as = slices.DeleteFunc(*as, func(a arrival) bool { return a.event == oldest })
	}
	return mine > others
}

func (as arrivals) touch(event string, now time.Time) {
	for i := range as {
		if as[i].event == event {
			as[i].at = now.Unix()
		}
	}
}

// rewrite is the input that an entry last put in a tool call's place. Copilot
// CLI 1.0.102 runs entries in turn and hands each the input as the one before
// left it, so that the twin no longer looks like the event.
type rewrite struct {
	Input string `json:"input"`
	Entry string `json:"entry"`
	At    int64  `json:"at"`
}

func (r rewrite) explains(in contract.Input, entry string, now time.Time) bool {
	return in.Event == contract.PreToolUse && in.Tool != nil && r.Entry != entry && !expired(r.At, now) && r.Input == jsonDigest(in.Tool.Input)
}

func expired(at int64, now time.Time) bool { return now.Sub(time.Unix(at, 0)).Abs() > arrivalLife }

// jsonDigest does not depend on spacing or the order of keys.
func jsonDigest(data []byte) string {
	var value any
	if json.Unmarshal(data, &value) == nil {
		data, _ = json.Marshal(value) // it has just been decoded
	}
	return digest(string(data))
}

// fingerprint covers only fields that are the same in every dialect which one
// client may speak, so no native names and no ids of calls or turns.
func fingerprint(in contract.Input) string {
	parts := []string{string(in.Event), agentOf(in), in.Prompt}
	if tool := in.Tool; tool != nil {
		parts = append(append(parts, string(tool.Kind), tool.Command, tool.Query), tool.Paths...)
	}
	if in.Task != nil {
		parts = append(parts, in.Task.ID)
	}
	return digest(parts...)
}

func digest(parts ...string) string {
	hash := sha256.New()
	for _, part := range parts {
		fmt.Fprintf(hash, "%d:%s", len(part), part)
	}
	return hex.EncodeToString(hash.Sum(nil)[:8])
}
