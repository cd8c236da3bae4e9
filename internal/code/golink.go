package code

import (
	"slices"
	"strconv"
	"strings"
)

// goProgram works out what Go expressions mean from the definitions of the whole work tree.
type goProgram struct {
	byKey map[string]*definition
	// methods holds the methods by name, and members the members of each type by its key.
	methods, members map[string][]*definition
	packages         map[string]bool
	// embedders holds, by a type's key, the types that take methods from it.
	embedders    map[string][]*definition
	implementers map[*definition][]*definition
	// fuel bounds the work on one expression, since types may refer to each other in circles.
	fuel int
}

// goValue is what is known of a value's type. The zero value knows nothing.
type goValue struct {
	// of is the named type, or the function that the value is.
	of      *definition
	foreign bool
	// wraps holds stepMany and stepFunc, innermost first.
	wraps string
}

const fuelPerExpr = 500

func newGoProgram() *goProgram {
	return &goProgram{
		byKey: map[string]*definition{}, methods: map[string][]*definition{}, members: map[string][]*definition{},
		packages: map[string]bool{}, embedders: map[string][]*definition{}, implementers: map[*definition][]*definition{},
	}
}

func (p *goProgram) add(d *definition) {
	p.byKey[d.key] = d
	p.packages[d.key[:strings.LastIndexByte(d.key, ':')]] = true
	if d.scope != "" {
		p.members[ownerKey(d)] = append(p.members[ownerKey(d)], d)
	}
	if d.kind == kindType {
		for _, from := range d.types {
			p.embedders[from] = append(p.embedders[from], d)
		}
	}
	if d.kind == kindMethod {
		p.methods[d.name] = append(p.methods[d.name], d)
	}
}

func ownerKey(member *definition) string { return strings.TrimSuffix(member.key, "."+member.name) }

// resolve returns what a reference points at.
func (p *goProgram) resolve(expr string) []link {
	p.fuel = fuelPerExpr
	at := strings.LastIndex(expr, separator+".")
	if at < 0 {
		if d, _ := p.named(expr); d != nil {
			return []link{{d.key, Exact}}
		}
		return nil
	}
	name := expr[at+len(separator)+1:]
	d, known := p.member(p.evaluate(expr[:at]), name)
	if !known {
		return []link{{looseKey("go", name, true), ByName}}
	}
	if d == nil {
		return nil
	}
	links := []link{{d.key, Exact}}
	for _, method := range p.implementations(d) {
		links = append(links, link{method.key, ByInterface})
	}
	return links
}

// named finds a package-level definition, or reports that its package lies outside the work tree.
func (p *goProgram) named(key string) (d *definition, foreign bool) {
	at := strings.LastIndexByte(key, ':')
	if at < 0 {
		return nil, key == foreignExpr
	}
	pkg := key[:at]
	if p.packages[pkg] {
		return p.byKey[key], false
	}
	// Folders under no go.mod are known by their path from the root.
	for _, rest, more := strings.Cut(pkg, "/"); more; _, rest, more = strings.Cut(rest, "/") {
		if d := p.byKey["./"+rest+key[at:]]; d != nil {
			return d, false
		}
	}
	// These hand back values of the caller's own types.
	generic := slices.Contains([]string{"slices", "maps", "cmp", "iter", "errors", "sync", "sync/atomic"}, pkg)
	return nil, !generic
}

func (p *goProgram) evaluate(expr string) goValue {
	if p.fuel--; p.fuel < 0 {
		return goValue{}
	}
	steps := strings.Split(expr, separator)
	value := p.valueOf(p.named(steps[0]))
	for _, next := range steps[1:] {
		switch {
		case next == stepMany || next == stepFunc:
			value.wraps += next
		case strings.HasPrefix(next, "."):
			value = p.valueOf(p.member(value, next[1:]))
		case next == stepElement:
			value = p.element(value)
		default:
			at, _ := strconv.Atoi(strings.TrimPrefix(next, "("))
			value = p.call(value, at)
		}
	}
	return value
}

func (p *goProgram) valueOf(d *definition, foreign bool) goValue {
	switch {
	case d == nil:
		return goValue{foreign: foreign}
	case d.kind == kindVariable || d.kind == kindConstant || d.kind == kindField:
		return p.evaluate(d.types[0])
	}
	return goValue{of: d}
}

// unwrap takes off one wrapping, looking through named types such as "type List []Item".
func (p *goProgram) unwrap(value goValue, wrapping string) (goValue, bool) {
	for value.wraps == "" && value.of != nil && value.of.kind == kindType {
		value = p.evaluate(value.of.types[0])
	}
	wraps, ok := strings.CutSuffix(value.wraps, wrapping)
	value.wraps = wraps
	return value, ok
}

func (p *goProgram) element(value goValue) goValue {
	if inner, ok := p.unwrap(value, stepMany); ok {
		return inner
	}
	if value.of == nil {
		return goValue{} // a foreign container can hold anything
	}
	return value // the index was a type argument
}

func (p *goProgram) call(value goValue, at int) goValue {
	if d := value.of; d != nil && value.wraps == "" && (d.kind == kindFunction || d.kind == kindMethod) {
		if at >= len(d.types) {
			return goValue{}
		}
		return p.evaluate(d.types[at])
	}
	inner, isFunc := p.unwrap(value, stepFunc)
	switch {
	case !isFunc:
		return value // a conversion, or a foreign function
	case at == 0 && value.wraps != "":
		return inner
	}
	return goValue{} // a named function type is called and converted to alike
}

// member finds a field or method, promoted ones included. known is false when
// nothing can be said, and true with no definition when the member is foreign.
func (p *goProgram) member(value goValue, name string) (d *definition, known bool) {
	if value.wraps != "" {
		return nil, false
	}
	for level := []goValue{value}; len(level) > 0; {
		var next []goValue
		for _, holder := range level {
			known = known || holder.foreign
			if holder.of == nil || holder.wraps != "" {
				continue
			}
			if d := p.byKey[holder.of.key+"."+name]; d != nil {
				return d, true
			}
			for _, embedded := range holder.of.types {
				next = append(next, p.evaluate(embedded))
			}
		}
		level = next
	}
	return nil, known
}

// implementations returns, for an interface's method, the methods of that name
// whose types have all the interface's methods, or are embedded in a type that
// has the rest. Signatures are not compared.
func (p *goProgram) implementations(method *definition) []*definition {
	contract := p.byKey[ownerKey(method)]
	if contract == nil || contract.kind != kindInterface {
		return nil
	}
	found, done := p.implementers[method]
	if done {
		return found
	}
	for _, candidate := range p.methods[method.name] {
		if owner := p.byKey[ownerKey(candidate)]; owner != nil && owner.kind != kindInterface && p.serves(owner, contract, map[*definition]bool{}) {
			found = append(found, candidate)
		}
	}
	p.implementers[method] = found
	return found
}

func (p *goProgram) serves(owner, contract *definition, tried map[*definition]bool) bool {
	if tried[owner] {
		return false
	}
	tried[owner] = true
	lacks := func(wanted *definition) bool {
		p.fuel = fuelPerExpr
		d, foreign := p.member(goValue{of: owner}, wanted.name)
		return d == nil && (!foreign || p.isBasic(owner))
	}
	return !slices.ContainsFunc(p.members[contract.key], lacks) ||
		slices.ContainsFunc(p.embedders[owner.key], func(outer *definition) bool { return p.serves(outer, contract, tried) })
}

// isBasic reports whether a type comes down to a predeclared one, which brings no methods that ao cannot see.
func (p *goProgram) isBasic(d *definition) bool {
	for hops := 0; d != nil && len(d.types) == 1 && hops < fuelPerExpr; hops++ {
		if d.types[0] == foreignExpr {
			return true
		}
		d, _ = p.named(d.types[0])
	}
	return false
}
