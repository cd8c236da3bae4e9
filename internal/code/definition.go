package code

// The kinds of symbol that ao itself names. Ctags brings more.
const (
	kindFile      = "file" // stands for a file's code outside any definition
	kindFunction  = "function"
	kindMethod    = "method"
	kindField     = "field"
	kindType      = "type"
	kindInterface = "interface"
	kindClass     = "class"
	kindVariable  = "variable"
	kindConstant  = "constant"
	kindTest      = "test"
	kindAlias     = "alias" // a name under which a module exports another's symbol
)

// definition is a symbol as a parser finds it.
type definition struct {
	// key is what a resolved reference points at. Definitions of one name under
	// different build tags share it.
	key string
	// loose is what a reference matched by name points at.
	loose             string
	name, scope, kind string
	line, last        int
	test              bool
	// types holds a Go function's results, a variable's or field's type, or the
	// types from which a type takes fields and methods. In JavaScript it holds
	// defaultExport for the symbol that a module exports as that.
	types []string
	// uses holds what the definition refers to, by expression.
	uses map[string]use
}

type use struct {
	line int
	call bool
}

// refer records the first call of an expression, or else its first mention.
func (d *definition) refer(expr string, line int, call bool) {
	if d.uses == nil {
		d.uses = map[string]use{}
	}
	if old, seen := d.uses[expr]; !seen || call && !old.call {
		d.uses[expr] = use{line: line, call: call}
	}
}

// looseKey is shared by the members, or the free-standing symbols, of one name in one family of languages.
func looseKey(family, name string, member bool) string {
	if member {
		return family + " ." + name
	}
	return family + " " + name
}

func qualify(scope, name string) string {
	if scope == "" {
		return name
	}
	return scope + "." + name
}
