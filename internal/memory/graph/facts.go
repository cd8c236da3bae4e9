package graph

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ao/ao/internal/code"
	"github.com/ao/ao/internal/memory/store"
	"github.com/ao/ao/internal/memory/text"
)

// maxLookups bounds the names that one verification looks for in the code.
const maxLookups = 24

// Tree is the work tree that claims are checked against.
type Tree struct {
	look func(entity) fact
}

// fact is what the work tree says of a name. The zero fact says nothing.
type fact struct {
	found, gone bool
	detail      string
	// files are where a symbol is defined.
	files []string
}

// NewTree looks names up under root. index is called when a path does not
// settle a question; if it returns nil, the question stays open.
func NewTree(ctx context.Context, root string, index func() *code.Index) Tree {
	known := map[entity]fact{}
	return Tree{look: func(e entity) fact {
		if _, done := known[e]; done || len(known) >= maxLookups {
			return known[e]
		}
		if e.kind == kindFile {
			known[e] = fileFact(ctx, root, index, e)
		} else if e.kind == kindSymbol && index() != nil {
			known[e] = symbolFact(ctx, index(), e)
		}
		return known[e]
	}}
}

func fileFact(ctx context.Context, root string, index func() *code.Index, e entity) fact {
	name, ok := within(root, e.name)
	if !ok {
		return fact{}
	}
	if exists(root, name) {
		return fact{found: true, detail: "the file " + e.name + " exists"}
	}
	// The name may be relative to some other folder.
	if code.Indexes(name) && index() != nil {
		if elsewhere, err := index().FileEnding(ctx, filepath.ToSlash(name)); err != nil {
			return fact{}
		} else if elsewhere != "" {
			return fact{found: true, detail: "the file " + elsewhere + " exists"}
		}
	} else if !strings.Contains(e.name, "/") {
		return fact{}
	}
	return fact{gone: e.sure, detail: "the file " + e.name + " is not in the work tree"}
}

func symbolFact(ctx context.Context, index *code.Index, e entity) fact {
	symbols, err := index.Find(ctx, e.name)
	if err != nil {
		return fact{}
	}
	if len(symbols) > 0 {
		first := symbols[0]
		f := fact{found: true, detail: fmt.Sprintf("%s %s is defined at %s:%d-%d", first.Kind, first.Name, first.File, first.Line, first.EndLine)}
		for _, symbol := range symbols {
			f.files = append(f.files, symbol.File)
		}
		return f
	}
	if !e.sure {
		return fact{}
	}
	// A library's symbol, or a key in a string, has no definition here and yet is not gone.
	absent, err := index.Lacks(ctx, e.name[strings.LastIndexByte(e.name, '.')+1:])
	return fact{gone: err == nil && absent, detail: "the name " + e.name + " is in no source file"}
}

// missingFrom names something that a memory speaks of and the work tree lacks.
func (t Tree) missingFrom(m *store.Memory) string {
	var named []entity
	// An error's text is full of names that were missing from the start.
	if !m.Has(store.TagError) && !speaksOfAbsence(m.Text) {
		named = entities(m.Text)
	}
	for _, file := range m.Files {
		named = append(named, entity{kindFile, file, true})
	}
	for _, e := range named {
		if f := t.look(e); f.gone {
			return f.detail
		}
	}
	return ""
}

// speaksOfAbsence reports whether a text may name something in order to say that it is not there.
func speaksOfAbsence(s string) bool {
	return slices.ContainsFunc(strings.Fields(strings.ToLower(strings.ReplaceAll(s, "’", "'"))), func(word string) bool {
		word = strings.Trim(word, ".,;:!?()")
		return isNegation(word) || slices.Contains([]string{"removed", "deleted", "gone", "renamed", "replaced", "dropped", "moved", "missing", "undefined"}, word)
	})
}

// FilesIn returns the files under root that a text names by their path.
func FilesIn(s, root string) (files []string) {
	for _, e := range entities(s) {
		if name, ok := within(root, e.name); ok && e.kind == kindFile && exists(root, name) {
			files = append(files, filepath.ToSlash(name))
		}
	}
	return files
}

func within(root, slashed string) (name string, ok bool) {
	name = filepath.FromSlash(slashed)
	if inside, err := filepath.Rel(root, name); err == nil && filepath.IsAbs(name) {
		name = inside
	}
	return name, filepath.IsLocal(name) && !strings.HasPrefix(name, "~")
}

func exists(root, name string) bool {
	_, err := os.Stat(filepath.Join(root, name))
	return err == nil
}

// checkCode adds the facts about the names in a claim. That a name exists
// supports only a claim that says no more than what exists and where.
func (v *Verification) checkCode(c claim, tree Tree) {
	named := entities(c.text)
	rest := without(c.terms(), text.Terms("exists exist defined defines declared lives located contains file function func method type class symbol still"))
	var files []string
	for _, e := range named {
		if tree.look(e).found || e.sure {
			rest = without(rest, text.Terms(e.name))
		}
		if e.kind == kindFile {
			files = append(files, e.name)
		}
	}
	absence := speaksOfAbsence(c.text)
	onlyPlaces := len(rest)+len(c.numbers) == 0 && !absence &&
		!slices.ContainsFunc(named, func(e entity) bool { return e.sure && !tree.look(e).found })
	misplaced := func(e entity) bool {
		defined := tree.look(e).files
		return len(defined) > 0 && len(files) > 0 && !slices.ContainsFunc(defined, func(file string) bool {
			return slices.ContainsFunc(files, func(name string) bool {
				return strings.HasSuffix("/"+file, "/"+name) || strings.HasSuffix(name, "/"+file)
			})
		})
	}
	for _, e := range named {
		switch f := tree.look(e); {
		case f.gone && !absence, onlyPlaces && misplaced(e):
			add(&v.Conflict, nil, f.detail)
		case f.found && onlyPlaces && !slices.ContainsFunc(named, misplaced):
			add(&v.Support, nil, f.detail)
		case f.found || f.gone:
			add(&v.Related, nil, f.detail)
		}
	}
}
