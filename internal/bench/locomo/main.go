// Command locomo measures retrieval on a LoCoMo file (Maharana et al., 2024),
// through the real `ao import` and `ao search`:
//
//	go run ./internal/bench/locomo [-ao BINARY] FILE
//
// Each conversation gets a fresh store, with one memory a turn. Recall@10 is
// the share of a question's evidence turns among the first ten hits, averaged
// over questions.
package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/ao/ao/internal/bench/harness"
)

func main() {
	binary := flag.String("ao", "", "the ao `binary` to measure (default: build this checkout's)")
	flag.Parse()
	if err := run(os.Stdout, *binary, flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "locomo:", err)
		os.Exit(1)
	}
}

func run(out io.Writer, binary string, args []string) error {
	if len(args) != 1 {
		return errors.New("usage: go run ./internal/bench/locomo [-ao BINARY] FILE")
	}
	conversations, err := load(args[0])
	if err != nil {
		return err
	}
	scratch, err := os.MkdirTemp("", "ao-locomo-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	if binary == "" {
		if binary, err = harness.Build(scratch, "cmd/ao"); err != nil {
			return err
		}
	} else if binary, err = filepath.Abs(binary); err != nil {
		return err
	}

	var all mean
	var byCategory [5]mean
	for i, c := range conversations {
		recalls, err := measure(harness.Home(filepath.Join(scratch, fmt.Sprint(i))), binary, c)
		if err != nil {
			return err
		}
		var own mean
		for j, recall := range recalls {
			own.add(recall)
			all.add(recall)
			byCategory[c.questions[j].Category].add(recall)
		}
		own.print(out, fmt.Sprint("conversation ", i+1))
	}
	if all.count == 0 {
		return fmt.Errorf("%s has no question of categories 1 to 4 with evidence", args[0])
	}
	for category := 1; category <= 4; category++ {
		byCategory[category].print(out, fmt.Sprint("category ", category))
	}
	all.print(out, "recall@10")
	return nil
}

// measure returns the recall of each question.
func measure(home harness.Home, ao string, c conversation) ([]float64, error) {
	var lines bytes.Buffer
	for _, t := range c.turns {
		if err := json.NewEncoder(&lines).Encode(t); err != nil {
			return nil, err
		}
	}
	if _, err := home.Run(&lines, ao, "import", "-"); err != nil {
		return nil, err
	}
	recalls := make([]float64, len(c.questions))
	for i, q := range c.questions {
		output, err := home.Run(nil, ao, "search", "--json", "--limit", "10", "--", q.Text)
		if err != nil {
			return nil, err
		}
		var hits []struct{ Extra turn }
		if err := json.Unmarshal(output, &hits); err != nil {
			return nil, err
		}
		for _, hit := range hits {
			if slices.Contains(q.Evidence, hit.Extra.ID) {
				recalls[i] += 1 / float64(len(q.Evidence))
			}
		}
	}
	return recalls, nil
}

type mean struct {
	sum   float64
	count int
}

func (m *mean) add(value float64) { m.sum, m.count = m.sum+value, m.count+1 }

func (m *mean) print(out io.Writer, name string) {
	if m.count > 0 {
		fmt.Fprintf(out, "%-16s %.3f  (%d questions)\n", name, m.sum/float64(m.count), m.count)
	}
}
