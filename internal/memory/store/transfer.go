package store

import (
	"bytes"
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"strconv"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Limits on an import, in bytes.
const (
	maxImport = 1 << 30
	maxLine   = 1 << 20
)

// Imported counts what an import did with its lines.
type Imported struct {
	Added   int `json:"added"`
	Updated int `json:"updated"`
	// Skipped lines were in the store already, or were all <private>.
	Skipped int `json:"skipped"`
}

// Import adds JSON Lines, to namespace unless a line names another. Either
// every line is taken or none is. name is the input's, for errors.
func (s *Store) Import(ctx context.Context, name string, r io.Reader, namespace string) (Imported, error) {
	// All is read first, so that a slow pipe does not hold the write lock.
	data, err := io.ReadAll(transform.NewReader(io.LimitReader(r, maxImport+1), unicode.BOMOverride(transform.Nop)))
	if err != nil {
		return Imported{}, err
	}
	if len(data) > maxImport {
		return Imported{}, fmt.Errorf("%s is over the limit of %d MB: split it", name, maxImport>>20)
	}
	var result Imported
	err = s.Write(ctx, func(tx *Tx) error {
		result = Imported{}
		ctx, stop := context.WithCancel(ctx)
		defer stop()
		if err := tx.control("PRAGMA cache_size = -65536"); err != nil {
			return err
		}
		for batch := range parseLines(ctx, data, namespace) {
			for i := range batch {
				line := &batch[i]
				if errors.Is(line.err, ErrEmpty) {
					result.Skipped++
				} else if line.err != nil {
					return fmt.Errorf("%s: line %d: %w; nothing was imported", name, line.number, line.err)
				} else if err := tx.importLine(line, &result); err != nil {
					return err
				}
			}
		}
		return cmp.Or(ctx.Err(), tx.compact(result.Added))
	})
	if err != nil {
		return Imported{}, err
	}
	return result, nil
}

type parsedLine struct {
	Memory
	entry  entry
	number int
	err    error
	// exported is set for a line with the id and times that an export gives.
	exported bool
}

// parseLines parses, redacts and analyses lines while the caller writes earlier ones.
func parseLines(ctx context.Context, data []byte, namespace string) <-chan []parsedLine {
	const batchSize = 256
	batches := make(chan []parsedLine, 4)
	go func() {
		defer close(batches)
		batch := make([]parsedLine, 0, batchSize)
		for number := 1; len(data) > 0 && ctx.Err() == nil; number++ {
			var line []byte
			line, data, _ = bytes.Cut(data, []byte("\n"))
			if line = bytes.TrimSpace(line); len(line) > 0 {
				batch = append(batch, prepareLine(line, number, namespace))
			}
			if len(batch) == batchSize || len(data) == 0 {
				select {
				case batches <- batch:
				case <-ctx.Done():
				}
				batch = make([]parsedLine, 0, batchSize)
			}
		}
	}()
	return batches
}

func prepareLine(data []byte, number int, namespace string) parsedLine {
	line := parsedLine{number: number}
	if len(data) > maxLine {
		line.err = fmt.Errorf("it is %d bytes and the limit is %d", len(data), maxLine)
		return line
	}
	if line.Memory, line.err = parseLine(data, namespace); line.err != nil {
		return line
	}
	m := &line.Memory
	line.entry, line.exported = entryOf(m), m.ID != "" && !m.Created.IsZero() && !m.Updated.IsZero()
	if m.ID == "" {
		// The same words in another session, or with other tags, are another memory.
		identity := m.Session + encode(m.Tags, len(m.Tags)) + encode(m.Extra, len(m.Extra))
		if !m.Created.IsZero() {
			identity += strconv.FormatInt(millis(m.Created), 10)
		}
		m.ID = deriveID(m.Namespace, m.Text+identity)
	}
	return line
}

func (tx *Tx) importLine(line *parsedLine, result *Imported) error {
	m := &line.Memory
	tx.stamp(m)
	for ; ; m.ID = deriveID(m.Namespace, m.ID) {
		if added, err := tx.insert(m, line.entry); added || err != nil {
			result.Added++
			return err
		}
		old, sameKey, err := tx.ByKey(m.Namespace, m.Key)
		if err == nil && !sameKey {
			old, err = tx.Get(m.ID)
		}
		if err != nil {
			return err
		}
		if !sameKey && (old.Namespace != m.Namespace || old.Text != m.Text && (!line.exported || !old.Created.Equal(m.Created))) {
			continue // another memory has this id
		}
		if m.Updated.Before(old.Updated) || !line.exported && !sameKey || sameContent(&old, m) {
			result.Skipped++
			return nil
		}
		result.Updated++
		_, err = tx.Update(old.ID, func(old *Memory) { old.takeContent(m) })
		return err
	}
}

// compact merges the index into one segment after a large import, since a
// query seeks each term in every segment.
func (tx *Tx) compact(added int) error {
	if added < 1000 {
		return nil
	}
	return tx.control("INSERT INTO memory_fts (memory_fts) VALUES ('optimize')")
}

// Export writes the scope's memories as JSON Lines, oldest first. With
// scope.All the lines name their namespaces, and archived memories are included.
func (tx *Tx) Export(w io.Writer, scope Scope) error {
	return tx.Each(func(rows *sql.Rows) error {
		m, err := scanMemory(rows)
		if err != nil {
			return err
		}
		line, err := m.line(scope.All)
		if err == nil {
			_, err = w.Write(line)
		}
		return err
	}, "SELECT "+columns+" FROM memories m NOT INDEXED WHERE ? OR archived = 0 AND namespace IN (?, ?) ORDER BY seq", scope.All, scope.Namespace, Global)
}
