package store

// BM25's saturation of repeated terms, and its allowance for length.
const (
	k1 = 1.2
	b  = 0.5
)

const phraseWeight = 0.3

// match is a hit while it is being ranked.
type match struct {
	Hit
	terms []string
	// weights holds the BM25 of each of the query's terms.
	weights []float64
}

// score measures a memory by its own words.
func (q *parsedQuery) score(memory Memory) *match {
	m := &match{Hit: Hit{Memory: memory}, terms: memory.terms(), weights: make([]float64, len(q.terms))}
	m.Why.Terms = []string{}
	paired := make([]bool, len(q.terms))
	previous := -2
	for _, term := range m.terms {
		i, ok := q.position[term]
		if !ok {
			previous = -2
			continue
		}
		m.weights[i]++
		if i == previous+1 && !paired[i] {
			paired[i] = true
			m.Why.Phrases += phraseWeight * min(q.terms[i].idf, q.terms[previous].idf)
		}
		previous = i
	}
	length := k1 * (1 - b + b*float64(len(m.terms))/q.meanLength)
	for i, count := range m.weights {
		if count > 0 {
			m.weights[i] = q.terms[i].idf * count * (k1 + 1) / (count + length)
			m.Why.Words += m.weights[i]
			m.Why.Terms = append(m.Why.Terms, q.terms[i].text)
		}
	}
	m.Score = m.Why.Relevance()
	return m
}

func (q *parsedQuery) convincing(m *match) bool {
	return len(m.Why.Terms) >= 2 && len(m.Why.Terms)*len(m.Why.Terms)*12 >= len(q.terms)*len(m.terms)
}

func (tx *Tx) widen(_ *parsedQuery, matches []*match, _ func(*Memory) bool) ([]*match, error) {
	return matches, nil
}
