package store

import (
	"cmp"
	"database/sql"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/ao/ao/internal/memory/text"
)

// A long query is read at both ends, where people say what they want; the
// middle is usually something pasted.
const (
	queryEnd      = 2048 // bytes
	maxQueryTerms = 96
)

// queryTerm is a term and how common it is in the scope.
type queryTerm struct {
	text   string
	count  int      // of memories that hold it
	tokens []string // its spellings in memory_fts, one for each shard that has it
	idf    float64
}

// parsedQuery is a query's distinct terms, in order, and the scope's statistics.
type parsedQuery struct {
	terms      []queryTerm
	position   map[string]int
	namespaces []string
	memories   int
	meanLength float64
}

func queryTerms(query string) []string {
	if len(query) > 2*queryEnd {
		query = query[:queryEnd] + " " + query[len(query)-queryEnd:]
	}
	seen := map[string]bool{}
	terms := slices.DeleteFunc(text.Terms(query), func(term string) bool {
		repeated := seen[term]
		seen[term] = true
		return repeated
	})
	if len(terms) > maxQueryTerms {
		terms = slices.Delete(terms, maxQueryTerms/2, len(terms)-maxQueryTerms/2)
	}
	return terms
}

// parse looks up how common each of the terms is in some namespaces.
func (tx *Tx) parse(terms []string, names []string) (*parsedQuery, error) {
	q := &parsedQuery{terms: make([]queryTerm, len(terms)), position: make(map[string]int, len(terms)), namespaces: names}
	for i, term := range terms {
		q.terms[i].text, q.position[term] = term, i
	}
	shards := make([]string, len(names))
	for i, name := range names {
		shards[i] = shardOf(name)
	}
	var args []any
	length := 0
	err := tx.eachPrepared(func(rows *sql.Rows) error {
		var term, shard string
		var count int
		if err := rows.Scan(&term, &shard, &count); err != nil || count <= 0 || !slices.Contains(shards, shard) {
			return err
		}
		switch term {
		case memoryCount:
			q.memories += count
		case termCount:
			length += count
		default:
			t := &q.terms[q.position[term]]
			t.count, t.tokens = t.count+count, append(t.tokens, shard+term)
		}
		return nil
	}, "SELECT term, shard, count FROM memory_terms WHERE term IN "+placeholders(&args, append(slices.Clip(terms), memoryCount, termCount)), args...)
	q.meanLength = max(1, float64(length)/float64(max(1, q.memories)))
	for i := range q.terms {
		count := float64(min(q.terms[i].count, q.memories))
		q.terms[i].idf = math.Log(1 + (float64(q.memories)-count+0.5)/(count+0.5))
	}
	return q, err
}

// expression matches the memories that hold the term. Terms are only letters
// and digits, and quoted, so no query can reach FTS5's syntax.
func (t queryTerm) expression() string { return `("` + strings.Join(t.tokens, `" OR "`) + `")` }

// scored is a memory's number and the idf of the terms that it was found by.
type scored struct {
	seq   int64
	score float64
}

// candidates returns the memories that hold the query's rarer terms, best
// first, having read about budget entries of the index.
func (tx *Tx) candidates(q *parsedQuery, budget int) ([]scored, error) {
	terms := slices.DeleteFunc(slices.Clone(q.terms), func(t queryTerm) bool { return t.count == 0 })
	slices.SortStableFunc(terms, func(a, b queryTerm) int { return cmp.Compare(a.count, b.count) })
	var found []scored
	at, read := map[int64]int{}, 0
	add := func(expression string, idf float64, limit int) error {
		return tx.postings(expression, limit, func(seq int64) {
			read++
			if i, ok := at[seq]; ok {
				found[i].score += idf
			} else {
				at[seq], found = len(found), append(found, scored{seq, idf})
			}
		})
	}

	// Seeking a term costs about as much as reading this many of its entries.
	const seekCost = 50
	left := budget
	for len(terms) > 0 && terms[0].count+seekCost <= left {
		if err := add(terms[0].expression(), terms[0].idf, terms[0].count); err != nil {
			return nil, err
		}
		left, terms = left-terms[0].count-seekCost, terms[1:]
	}
	// Where little was rare enough to read whole, take the newest memories that
	// hold the next term, and those that hold it together with the ones after it.
	if len(terms) > 0 && left > budget*3/4 {
		var all []string
		for _, t := range terms[:min(len(terms), 6)] {
			all = append(all, t.expression())
			before := read
			if err := add(strings.Join(all, " AND "), t.idf, budget/32); err != nil {
				return nil, err
			}
			if read-before < budget/32 { // those were all, and a longer conjunction would find no others
				break
			}
		}
	}
	slices.SortFunc(found, func(a, b scored) int { return cmp.Or(cmp.Compare(b.score, a.score), cmp.Compare(b.seq, a.seq)) })
	return found, nil
}

// postings visits the newest memories that match an expression. They come as
// one string because database/sql spends more on a row than FTS5 does.
func (tx *Tx) postings(expression string, limit int, visit func(seq int64)) error {
	return tx.eachPrepared(func(rows *sql.Rows) error {
		var list sql.NullString
		err := rows.Scan(&list)
		for number := range strings.SplitSeq(list.String, ",") {
			if seq, err := strconv.ParseInt(number, 10, 64); err == nil {
				visit(seq)
			}
		}
		return err
	}, "SELECT group_concat(rowid) FROM (SELECT rowid FROM memory_fts WHERE memory_fts MATCH ? ORDER BY rowid DESC"+limitClause+")", expression, limit)
}
