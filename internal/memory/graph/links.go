// Package graph links memories to the files, symbols, errors and other memories
// that they name, and uses the links to merge duplicates, to find less obvious
// memories and to gather evidence on a claim. It compares words and understands none.
package graph

import (
	"cmp"
	"database/sql"
	"slices"
	"strings"

	"github.com/ao/ao/internal/memory/store"
)

// The relations. The last two lead to digests, and serve only to find look-alikes.
const (
	mentions   = "mentions"
	reports    = "reports"
	fixes      = "fixes"
	replacedBy = "replaced by"
	says       = "says"
	concerns   = "concerns"

	// live is Memory.Current in SQL, but for expiry.
	live = "m.archived = 0 AND m.superseded_by = ''"
)

// hub is the number of memories above which sharing a name says nothing.
const hub = 40

// edge is a link. Its subject is a memory's id, and its object is
// file:PATH, symbol:NAME, error:NAME or memory:ID.
type edge struct {
	subject, relation, object string
}

// digestsOf holds the namespace too, since only memories of one namespace are compared.
func digestsOf(m *store.Memory) []edge {
	links := []edge{{m.ID, says, digest([]string{says, m.Namespace, wording(m.Text)})}}
	if terms := parseStatement(m.Text).terms(); len(terms) > 1 {
		links = append(links, edge{m.ID, concerns, digest(append(terms, concerns, m.Namespace))})
	}
	return links
}

func linksOf(m *store.Memory) []edge {
	var links []edge
	toError := mentions
	if m.Has(store.TagError, store.TagOpen) {
		toError = reports
	} else if m.Has(store.TagSolution) || m.Has(store.TagFixed) {
		toError = fixes
	}
	named := entities(m.Text)
	for _, file := range m.Files[:min(len(m.Files), maxEntities)] {
		named = append(named, entity{kind: kindFile, name: file})
	}
	for _, e := range named {
		link := edge{m.ID, mentions, e.object()}
		if e.kind == kindError {
			link.relation = toError
		}
		links = append(links, link)
	}
	if m.SupersededBy != "" {
		links = append(links, edge{m.ID, replacedBy, kindMemory + ":" + m.SupersededBy})
	}
	slices.SortFunc(links, func(a, b edge) int {
		return cmp.Or(cmp.Compare(a.relation, b.relation), cmp.Compare(a.object, b.object))
	})
	return slices.Compact(links)
}

// relink replaces a memory's links. compared says that its duplicates were looked for.
func relink(tx *store.Tx, m *store.Memory, compared bool) error {
	if _, err := tx.Exec("DELETE FROM memory_links WHERE subject = ?", m.ID); err != nil {
		return err
	}
	links := linksOf(m)
	if !m.Archived {
		links = append(links, digestsOf(m)...)
	}
	if len(links) == 0 {
		return nil
	}
	var args []any
	for _, link := range links {
		args = append(args, link.subject, link.relation, link.object, m.Updated.UnixMilli(), compared)
	}
	_, err := tx.Exec("INSERT INTO memory_links VALUES (?, ?, ?, ?, ?)"+strings.Repeat(", (?, ?, ?, ?, ?)", len(links)-1), args...)
	return err
}

// pending returns the ids of those among the latest memories, or all if latest
// is negative, that have changed since a pass of this kind last read them.
func pending(tx *store.Tx, namespace string, latest int, compared bool) (ids []string, err error) {
	for _, name := range slices.Compact([]string{namespace, store.Global}) {
		err := tx.Each(func(rows *sql.Rows) error {
			ids = append(ids, "")
			return rows.Scan(&ids[len(ids)-1])
		}, `SELECT id FROM (SELECT id, seq, updated_at FROM memories WHERE namespace = ? AND archived = 0 ORDER BY updated_at DESC LIMIT ?) m
			WHERE NOT EXISTS (SELECT 1 FROM memory_links WHERE subject = m.id AND relation = ? AND version = m.updated_at AND compared >= ?)
			ORDER BY seq`, name, latest, says, compared)
		if err != nil {
			return nil, err
		}
	}
	return ids, nil
}

// lookAlikes returns the memories of m's namespace with its wording, and a few with its terms.
func lookAlikes(tx *store.Tx, m *store.Memory) (alike []store.Memory, err error) {
	for _, link := range digestsOf(m) {
		limit := hub
		if link.relation == concerns {
			limit = 3
		}
		found, err := tx.Select("WHERE m.id IN (SELECT subject FROM memory_links WHERE object = ? AND subject != ? LIMIT ?) AND +m.namespace = ? AND "+live,
			link.object, m.ID, limit, m.Namespace)
		if err != nil {
			return nil, err
		}
		alike = append(alike, slices.DeleteFunc(found, func(other store.Memory) bool {
			return link.relation == concerns && wording(other.Text) == wording(m.Text)
		})...)
	}
	return alike, nil
}

// Linked is a memory reached through a link.
type Linked struct {
	store.Memory
	// From is the id of the memory that led here, and Via the object that the two share.
	From string `json:"from"`
	Via  string `json:"via"`

	strength float64
}

// Explore follows links for up to two steps from some memories, and returns
// the others that it reaches and keep accepts. Sharing a rare name counts for most.
func Explore(tx *store.Tx, namespace string, from []store.Memory, limit int, keep func(*store.Memory) bool) ([]Linked, error) {
	seen := map[string]bool{}
	for _, m := range from {
		seen[m.ID] = true
	}
	var found []Linked
	for range 2 {
		level, err := neighbours(tx, namespace, from)
		if err != nil {
			return nil, err
		}
		from = nil
		for _, next := range level {
			if !seen[next.ID] && len(found) < limit && keep(&next.Memory) {
				seen[next.ID] = true
				found, from = append(found, next), append(from, next.Memory)
			}
		}
	}
	return found, nil
}

// neighbours returns the current memories one step away, strongest link first.
func neighbours(tx *store.Tx, namespace string, from []store.Memory) ([]Linked, error) {
	var all []Linked
	for _, m := range from {
		for _, link := range append(linksOf(&m), edge{relation: mentions, object: kindMemory + ":" + m.ID}) {
			sharing, err := tx.Select("WHERE m.id IN (SELECT subject FROM memory_links WHERE object = ? UNION SELECT ?) AND +m.namespace IN (?, ?) AND "+live+" LIMIT ?",
				link.object, strings.TrimPrefix(link.object, kindMemory+":"), namespace, store.Global, hub+1)
			if err != nil {
				return nil, err
			}
			for _, other := range sharing {
				// A link of an edited memory lasts until the next pass, so it is checked.
				holds := link.object == kindMemory+":"+other.ID || slices.ContainsFunc(linksOf(&other), func(l edge) bool { return l.object == link.object })
				if len(sharing) <= hub && other.ID != m.ID && other.Current(tx.Now()) && holds {
					all = append(all, Linked{other, m.ID, link.object, other.Standing(tx.Now()).Factor() / float64(len(sharing))})
				}
			}
		}
	}
	slices.SortStableFunc(all, func(a, b Linked) int { return cmp.Compare(b.strength, a.strength) })
	return all, nil
}
