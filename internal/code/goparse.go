package code

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path"
	"strings"
)

// goFile collects the definitions of one Go file and what each refers to.
type goFile struct {
	set  *token.FileSet
	tree *ast.File
	// pkg is the import path; imports maps local names to theirs.
	pkg       string
	imports   map[string]string
	dotImport bool
	testFile  bool
	found     []definition
}

// parseGo takes what it can from a file, even one with syntax errors.
func parseGo(name, importPath, text string) []definition {
	f := goFile{set: token.NewFileSet(), pkg: importPath, imports: map[string]string{}, testFile: strings.HasSuffix(name, "_test.go")}
	if f.tree, _ = parser.ParseFile(f.set, name, text, 0); f.tree == nil {
		return nil
	}
	if f.testFile && strings.HasSuffix(f.tree.Name.Name, "_test") {
		f.pkg += "_test"
	}
	for _, spec := range f.tree.Imports {
		imported := strings.Trim(spec.Path.Value, "\"`")
		local := packageName(imported)
		if spec.Name != nil {
			local = spec.Name.Name
		}
		f.imports[local] = imported
		f.dotImport = f.dotImport || local == "."
	}
	for _, decl := range f.tree.Decls {
		switch decl := decl.(type) {
		case *ast.FuncDecl:
			f.function(decl)
		case *ast.GenDecl:
			f.group(decl)
		}
	}
	return f.found
}

// packageName is the conventional name of the package at an import path.
func packageName(importPath string) string {
	name := path.Base(importPath)
	if len(name) > 1 && name[0] == 'v' && strings.Trim(name[1:], "0123456789") == "" {
		name = path.Base(path.Dir(importPath))
	}
	name, _, _ = strings.Cut(strings.TrimPrefix(name, "go-"), ".")
	return strings.ReplaceAll(strings.TrimSuffix(name, "-go"), "-", "")
}

// line ignores //line directives, which name places in other files.
func (f *goFile) line(at token.Pos) int { return f.set.PositionFor(at, false).Line }

func (f *goFile) define(kind, scope, name string, node ast.Node) definition {
	line := f.line(node.Pos())
	return definition{
		key: f.pkg + ":" + qualify(scope, name), loose: looseKey("go", name, scope != ""),
		name: name, scope: scope, kind: kind, line: line, last: max(line, f.line(node.End())),
	}
}

func (f *goFile) function(decl *ast.FuncDecl) {
	d := f.define(kindFunction, "", decl.Name.Name, decl)
	if decl.Recv != nil && len(decl.Recv.List) == 1 {
		d = f.define(kindMethod, typeName(decl.Recv.List[0].Type), decl.Name.Name, decl)
	}
	for _, prefix := range []string{"Test", "Benchmark", "Fuzz", "Example"} {
		d.test = d.test || f.testFile && strings.HasPrefix(d.name, prefix)
	}
	d.types = f.results(decl.Type)
	f.scan(&d, decl.Type)
	if decl.Body != nil {
		f.scan(&d, decl.Body)
	}
	f.found = append(f.found, d)
}

func (f *goFile) group(decl *ast.GenDecl) {
	var repeated *ast.ValueSpec // a constant without a value repeats the one above
	for _, spec := range decl.Specs {
		switch spec := spec.(type) {
		case *ast.TypeSpec:
			f.namedType(spec)
		case *ast.ValueSpec:
			kind := kindVariable
			if decl.Tok == token.CONST {
				kind = kindConstant
			}
			if repeated == nil || kind == kindVariable || len(spec.Values) > 0 {
				repeated = spec
			}
			for i, name := range spec.Names {
				d := f.define(kind, "", name.Name, spec)
				d.types = []string{f.declared(repeated, i, 0)}
				f.scan(&d, spec)
				f.found = append(f.found, d)
			}
		}
	}
}

func (f *goFile) namedType(spec *ast.TypeSpec) {
	d := f.define(kindType, "", spec.Name.Name, spec)
	var members []*ast.Field
	memberKind := kindField
	switch shape := spec.Type.(type) {
	case *ast.StructType:
		members = shape.Fields.List
	case *ast.InterfaceType:
		members, d.kind, memberKind = shape.Methods.List, kindInterface, kindMethod
	default:
		d.types = []string{f.expr(shape, 0)}
	}
	for _, member := range members {
		if len(member.Names) == 0 {
			d.types = append(d.types, f.expr(member.Type, 0))
			if name := typeName(member.Type); memberKind == kindField && name != "" {
				f.member(kindField, d.name, name, member)
			}
		}
		for _, name := range member.Names {
			f.member(memberKind, d.name, name.Name, member)
		}
	}
	f.scan(&d, spec.Type)
	f.found = append(f.found, d)
}

func (f *goFile) member(kind, scope, name string, field *ast.Field) {
	d := f.define(kind, scope, name, field)
	d.types = []string{f.expr(field.Type, 0)}
	if signature, ok := field.Type.(*ast.FuncType); ok && kind == kindMethod {
		d.types = f.results(signature)
	}
	f.found = append(f.found, d)
}

// typeName strips the pointer, package and type arguments from a type.
func typeName(node ast.Expr) string {
	switch node := bare(node).(type) {
	case *ast.Ident:
		return node.Name
	case *ast.SelectorExpr:
		return node.Sel.Name
	case *ast.StarExpr:
		return typeName(node.X)
	}
	return ""
}

// bare strips parentheses and type arguments.
func bare(node ast.Expr) ast.Expr {
	switch node := node.(type) {
	case *ast.ParenExpr:
		return bare(node.X)
	case *ast.IndexExpr:
		return bare(node.X)
	case *ast.IndexListExpr:
		return bare(node.X)
	}
	return node
}

// scan records in d everything that a piece of syntax refers to.
func (f *goFile) scan(d *definition, root ast.Node) {
	called, naming := map[ast.Node]bool{}, map[ast.Node]bool{}
	elided := map[ast.Expr]string{}
	ast.Inspect(root, func(node ast.Node) bool {
		var names []*ast.Ident
		switch node := node.(type) {
		case *ast.Field:
			names = node.Names
		case *ast.ValueSpec:
			names = node.Names
		case *ast.BranchStmt:
			return false
		case *ast.CallExpr:
			called[bare(node.Fun)] = true
		case *ast.CompositeLit:
			names = f.literal(d, node, elided)
		case *ast.SelectorExpr:
			d.refer(f.expr(node, 0), f.line(node.Sel.Pos()), called[node])
			if f.imported(node.X) != "" {
				return false
			}
			naming[node.Sel] = true
		case *ast.Ident:
			if naming[node] || f.local(node) != nil || predeclared(node.Name) {
				break
			}
			d.refer(f.expr(node, 0), f.line(node.Pos()), called[node])
			if f.dotImport && node.IsExported() {
				d.refer(f.imports["."]+":"+node.Name, f.line(node.Pos()), called[node])
			}
		}
		for _, name := range names {
			naming[name] = true
		}
		return true
	})
}

// literal records the fields that a composite literal sets, and returns their
// names. elided carries types down to the literals that leave theirs out.
func (f *goFile) literal(d *definition, literal *ast.CompositeLit, elided map[ast.Expr]string) (fields []*ast.Ident) {
	of := elided[literal]
	if literal.Type != nil {
		of = f.expr(literal.Type, 0)
	} else if of == "" {
		of = unknownExpr
	}
	for _, element := range literal.Elts {
		if pair, ok := element.(*ast.KeyValueExpr); ok {
			element = pair.Value
			if key, ok := pair.Key.(*ast.Ident); ok && !strings.HasSuffix(of, separator+stepMany) {
				d.refer(of+separator+"."+key.Name, f.line(key.Pos()), false)
				fields = append(fields, key)
			}
		}
		elided[element] = step(of, stepElement)
	}
	return fields
}
