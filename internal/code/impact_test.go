package code

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// eachSaving runs a test on a fixture as Unix and as Windows editors save it.
func eachSaving(t *testing.T, fixture string, test func(world)) {
	for name, save := range map[string]func(string) string{
		"plain":        asIs,
		"BOM and CRLF": func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") },
		"tabs":         strings.NewReplacer("  ", "\t").Replace,
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			if fixture != "go" {
				w.need("ctags")
			}
			w.unpack(fixture, save)
			test(w)
		})
	}
}

func TestImpactInGo(t *testing.T) {
	eachSaving(t, "go", func(w world) {
		closing := w.impact("Disk.Close", 1)
		w.expect("callers", closing.Callers, "Direct 1 exact", "App.Promoted 1 exact", "Through 1 interface", "Guessed 1 name")
		w.expect("tests", closing.Tests, "TestDirect 3 exact")
		w.expect("callees, of which os.File.Close is none", closing.Callees)
		w.contains(closing.String(), "matched by name only")
		w.expect("a type with half the interface", w.impact("Door.Close", 1).Callers, "App.Doors 1 exact", "Guessed 1 name")
		w.expect("through an import's alias", w.impact("store.Open", 2).Callers, "Direct 1 exact", "helper 2 exact")
		w.expect("a shadowed name", w.impact("app.Open", 2).Callers)
		w.expect("callees", w.impact("helper", 2).Callees, "Direct 1 exact", "Open 2 exact", "Disk.Close 2 exact")
	})
}

func TestImpactInPython(t *testing.T) {
	eachSaving(t, "python", func(w world) {
		answer := w.impact("tax.py:add_tax", 2)
		w.contains(answer.String(), "function add_tax  shop/tax.py:8-11")
		w.expect("callers", answer.Callers, "quotes 1 name", "Cart.total 1 name", "Cart.label 2 name", "checkout 2 name")
		w.expect("callees", answer.Callees, "rate_for 1 name")
		w.expect("tests", answer.Tests, "test_checkout 4 name")
		w.expect("the namesake", w.impact("legacy.add_tax", 2).Callers, "old_total 1 name")
		w.expect("a method", w.impact("Cart.subtotal", 1).Callers, "Cart.total 1 name")
		w.expect("another class's method", w.impact("Wishlist.subtotal", 1).Callers)
		w.expect("a constant", w.impact("RATE", 1).Callers, "rate_for 1 name")
	})
}

func TestImpactInTypeScript(t *testing.T) {
	eachSaving(t, "typescript", func(w world) {
		answer := w.impact("tax.ts:addTax", 2)
		w.contains(answer.String(), "function addTax  src/tax.ts:6-12")
		w.expect("callers", answer.Callers, "quotes 1 name", "Cart.total 1 name", "Cart.label 2 name", "checkout 2 name")
		w.expect("callees", answer.Callees, "rateFor 1 name")
		w.expect("tests", answer.Tests, "adds French tax 3 name")
		w.expect("the namesake", w.impact("legacy.addTax", 2).Callers, "oldTotal 1 name")
		w.expect("a method", w.impact("Cart.subtotal", 1).Callers, "Cart.total 1 name")
		w.expect("another class's method", w.impact("Wishlist.subtotal", 1).Callers)
		w.expect("a class", w.impact("checkout", 1).Callees, "Cart 1 name", "Cart.total 1 name")
	})
}

func TestCallersInOtherLanguages(t *testing.T) {
	for name, text := range map[string]string{
		"a.rs":   "fn leaf<'a>(s: &'a str) {\n}\nfn user<'a>(s: &'a str) { let c = '\"'; leaf(s);\n}\nfn idle() {\n  // leaf()\n}\n",
		"a.c":    "int leaf(void) { return 1; }\nint user(void)\n{\n  return leaf();\n}\nint idle(void) { puts(\"leaf()\"); }\n",
		"A.java": "class A {\n  void leaf() {}\n  void user() {\n    leaf();\n  }\n  void idle() { /* leaf() */ }\n}\n",
		"a.rb":   "def leaf\nend\ndef user\n  leaf\nend\ndef idle\n  # leaf\nend\n",
		"a.js":   "function leaf() {}\nconst user = function () {\n  return [1].map(leaf);\n};\nfunction idle() { return 'leaf()'; }\n",
		"a.tsx":  "function leaf() {}\nexport function user() {\n  return <p>it is {leaf()}</p>;\n}\n",
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.need("ctags")
			w.write(name, text)
			if got := w.impact("leaf", 1); len(got.Callers) != 1 || !strings.HasSuffix(got.Callers[0].Name, "user") {
				t.Errorf("want user as the one caller:\n%s", got)
			}
		})
	}
}

func TestNamesAreFollowedAndHidden(t *testing.T) {
	const script, python = "export default function leaf() {}\n", "def leaf():\n  pass\n"
	for name, c := range map[string]struct {
		files []string
		want  []string
	}{
		"a default import": {[]string{"a.ts", script, "b.ts", "import read from './a';\nfunction user() { read(); }\n"}, []string{"user 1 name"}},
		"a default exported below": {
			[]string{"a/index.ts", "function leaf() {}\nexport default leaf;\n", "b.ts", "import read, { x } from './a';\nfunction user() { read(); }\nfunction idle() { x(); }\n"},
			[]string{"index.ts 1 name", "user 1 name"},
		},
		"a named import is not the default": {[]string{"a.ts", script, "b.ts", "import { read, x } from './a';\nfunction idle() { read(); }\n"}, nil},
		"a renaming export": {
			[]string{"a.ts", script, "all.ts", "export { default as read } from './a';\n", "b.ts", "import { read } from './all';\nfunction user() { read(); }\n"},
			[]string{"read 1 name", "user 2 name"},
		},
		"a renaming package": {
			[]string{"p/a.py", python, "p/__init__.py", "from .a import leaf as read\n", "b.py", "from p import read\ndef user():\n  read()\n"},
			[]string{"read 1 name", "user 2 name"},
		},
		"an apostrophe in JSX": {[]string{"a.tsx", script + "function user() {\n  return <p>It's {leaf()}</p>;\n}\n"}, []string{"user 1 name"}},
		"a local in a script":  {[]string{"a.ts", script + "function idle() {\n  const leaf = 1;\n  return leaf;\n}\n"}, nil},
		"a local in Python": {
			[]string{"a.py", python + "def idle():\n  leaf = 1\n  return leaf\ndef user():\n  f(\n    leaf=leaf,\n  )\n"}, []string{"user 1 name"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.need("ctags")
			for file := range slices.Chunk(c.files, 2) {
				w.write(file[0], file[1])
			}
			w.expect("callers", w.impact("leaf", 2).Callers, c.want...)
		})
	}
}

func TestOnlyATypeWithAllTheMethodsIsBehindAnInterface(t *testing.T) {
	w := newWorld(t)
	w.write("a.go", `package a
type Saver interface { Save(); Close() }
func User(s Saver) { s.Close() }
type Word string
type Name Word
func (Name) Close() {}
type Half struct{}
func (Half) Close() {}
type StillHalf struct{ Half }
type Base struct{}
func (Base) Close() {}
type Whole struct{ Base }
func (Whole) Save() {}
`)
	w.expect("callees", w.impact("User", 1).Callees, "Saver.Close 1 exact", "Base.Close 1 interface")
}

func TestWithoutCtagsOtherLanguagesGetATextSearch(t *testing.T) {
	w := newWorld(t)
	w.unpack("python", asIs)
	bare := world{t, w.env.With("PATH", "")}
	text := bare.impact("rate_for", 1).String()
	w.contains(text, "shop/tax.py:4: def rate_for(country):")
	w.contains(text, "Universal Ctags was not found")
	w.contains(text, ".gitignore was not applied")

	w.need("ctags")
	w.expect("once ctags is installed", w.impact("rate_for", 1).Callers, "add_tax 1 name")
}

func TestGrepNamesTheDefinitionAndCountsWhatItCuts(t *testing.T) {
	w := newWorld(t)
	w.unpack("go", asIs)
	answer, err := w.index().Grep(t.Context(), `\.Close\(`, 1)
	w.must(err)
	w.contains(answer.String(), "app/app.go:18 (Direct): defer d.Close()\n5 more left out")
}

func TestBadQuestionsAreRefused(t *testing.T) {
	w := newWorld(t)
	w.unpack("go", asIs)
	x := w.index()
	problem := func(_ Answer, err error) error { return err }
	for want, err := range map[string]error{
		"put a backslash": problem(x.Grep(t.Context(), "Close(", 1)),
		"name a symbol":   problem(x.Locate(t.Context(), " ", 1)),
		"from 1 to 5":     problem(x.Impact(t.Context(), "Open", 6, 1)),
		"from 1 to 500":   problem(x.Locate(t.Context(), "Open", 0)),
		"limit is 1000":   problem(x.Locate(t.Context(), strings.Repeat("a", 1001), 1)),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want an error with %q, got %v", want, err)
		}
	}
	w.contains(w.impact(`'; DROP TABLE files; --%`, 1).String(), "No symbol is named")
}

func FuzzParsers(f *testing.F) {
	f.Add("package a\ntype T T\nvar x = x.y[0]()\nfunc (t T) m() { for _, v := range t { v.m() } }")
	f.Add("from . import (a as b,\n)\ndef f(): return f'{b(\"}\")}'")
	f.Add("import a, {b} from './c'\nconst f = () => `${`${a}`}`")
	f.Fuzz(func(t *testing.T, text string) {
		program, found := newGoProgram(), parseGo("a.go", "a", text)
		for i := range found {
			found[i].types = strings.Split(strings.Join(found[i].types, "\n"), "\n")
			program.add(&found[i])
		}
		for _, d := range found {
			for expr := range d.uses {
				program.resolve(expr)
			}
		}
		for _, name := range []string{"a.py", "a.test.ts", "a.rs", "a.rb"} {
			if masked := languageOf(name).mask(text); len(masked) != len(text) || strings.Count(masked, "\n") != strings.Count(text, "\n") {
				t.Errorf("%s: masking moved the lines of %q", name, text)
			}
			parseTagged(name, text, []tag{{Name: "f", Kind: "function", Line: 2}, {Name: "g", Kind: "constant", Line: 1, End: 99}})
		}
	})
}

func TestScriptDeclarationsThatCtagsMissedAreFound(t *testing.T) {
	var got []string
	for _, d := range parseTagged("a.ts", `export abstract class Terminal {
  private cols: number = 80;
  public get size(): number { return this.cols; }
  protected async parse<T>(env: T): Promise<void> {
    if (env) {
      check(env);
    }
  }
}
export const open = (name: string) => {
  check(name);
};
`, nil)[1:] {
		got = append(got, fmt.Sprintf("%s %s %d-%d", d.kind, qualify(d.scope, d.name), d.line, d.last))
	}
	want := "class Terminal 1-9, field Terminal.cols 2-2, method Terminal.size 3-3, method Terminal.parse 4-8, function open 10-12"
	if strings.Join(got, ", ") != want {
		t.Errorf("got %q", got)
	}
}
