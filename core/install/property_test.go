package install

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/ao/ao/contract"
)

// The properties are seeded and quick; -rapid.seed and -rapid.checks override that.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "15", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	debug.SetGCPercent(1000) // planning makes much garbage on a small heap
	os.Exit(m.Run())
}

// look is how a person's editor saves files.
type look struct{ indent, eol, bom, end string }

func drawLook(t *rapid.T) look {
	pick := func(label string, from ...string) string { return rapid.SampledFrom(from).Draw(t, label) }
	return look{pick("indent", "  ", "    ", "\t", ""), pick("eol", "\n", "\r\n"), pick("bom", "", "", "\uFEFF"), pick("end", "\n", "", "\n\n")}
}

func (l look) save(text string) string { return l.bom + strings.ReplaceAll(text+l.end, "\n", l.eol) }

func (l look) nest(open, closing string, depth int, items []string) string {
	if l.indent == "" || len(items) == 0 {
		return open + strings.Join(items, ", ") + closing
	}
	inner := "\n" + strings.Repeat(l.indent, depth+1)
	return open + inner + strings.Join(items, ","+inner) + "\n" + strings.Repeat(l.indent, depth) + closing
}

func some(t *rapid.T, label string, from ...string) []string {
	return rapid.SliceOfNDistinct(rapid.SampledFrom(from), 0, len(from), rapid.ID).Draw(t, label)
}

// Each generated file holds the word "before", which the user later changes.
func drawJSON(t *rapid.T, l look) string {
	var events []string
	for _, event := range some(t, "events", "Stop", "PreToolUse", "SessionStart", "Notification") {
		groups := some(t, event,
			`{"hooks": [{"type": "command", "command": "echo ciao all"}]}`,
			`{"matcher": "Bash", "hooks": [{"type": "command", "command": "ao inject", "timeout": 5.0}]}`,
			`{"hooks": [{"type": "http", "url": "http://localhost/\u00e9?a=<b>"}], "unknown": {}}`,
			`{"hooks": [{"type": "prompt", "prompt": "ao hook claude Stop"}]}`,
			`{"hooks": []}`)
		events = append(events, fmt.Sprintf("%q: %s", event, l.nest("[", "]", 2, groups)))
	}
	members := some(t, "members",
		`"hooks": `+l.nest("{", "}", 1, events), `"n": 1.50e+3`, `"empty": { }`, `"é": [ ]`, `/* why */ "null": null`,
		`"permissions": `+l.nest("{", "}", 1, some(t, "permissions", `"allow": `+l.nest("[", "]", 2, some(t, "allow", `"Read"`, `"mcp__ao"`)), `"deny": []`)),
		`"mcpServers": `+l.nest("{", "}", 1, some(t, "servers", `"other": {"command": "x"}`)))
	at := rapid.IntRange(0, len(members)).Draw(t, "at")
	return l.save(l.nest("{", "}", 0, slices.Insert(members, at, `"description": "before"`)))
}

func drawTOML(t *rapid.T, l look) string {
	top := some(t, "top", "# a comment", "", "notify = [ 'beep',\n  \"--loud\" ] # mine", "size = 1_000", "text = '''\n[features]\n'''", "suppress_unstable_features_warning = false")
	tables := some(t, "tables",
		"\n[features] # switches\n"+strings.Join(some(t, "features", "codex_hooks = false", "other=true"), "\n"),
		"# servers\n[mcp_servers.other]\n"+l.indent+"command = 'x'", "[[list]]\na = 0x10", "[projects.\"/a.b\"]\ntrust_level = 'trusted'")
	return l.save(strings.Join(slices.Concat(top, []string{`model = "before"`}, tables), "\n"))
}

func drawMarkdown(t *rapid.T, l look) string {
	lines := some(t, "lines", "", "# Title", "- item  ", "```\n<!-- ao:begin rules -->\n```", "<!-- other -->", "\ttabbed")
	return l.save(strings.Join(append([]string{"Said before."}, lines...), "\n"))
}

type scenario struct {
	*world
	files map[string]string
	look  look
	scope contract.Scope
}

func drawScenario(t *rapid.T) scenario {
	l, files := drawLook(t), map[string]string{}
	for _, name := range some(t, "files", settings, codexHooks, codexConfig, ".claude.json", ".claude/CLAUDE.md", ".codex/AGENTS.md",
		"project/"+settings, "project/.claude/settings.local.json", "project/"+codexHooks, "project/AGENTS.md") {
		switch {
		case strings.HasSuffix(name, ".json"):
			files[name] = drawJSON(t, l)
		case strings.HasSuffix(name, ".toml"):
			files[name] = drawTOML(t, l)
		default:
			files[name] = drawMarkdown(t, l)
		}
	}
	version := rapid.SampledFrom([]contract.Version{"0.177.3", "0.115.0", "0.110.0"}).Draw(t, "codex")
	scope := rapid.SampledFrom([]contract.Scope{contract.ScopeUser, contract.ScopeProject, contract.ScopeLocal}).Draw(t, "scope")
	return scenario{newWorld(t, version, files), files, l, scope}
}

func (s scenario) run(options ...option) *Plan {
	s.Helper()
	requests := s.both(append(options, in(s.scope))...)
	if s.scope == contract.ScopeLocal {
		requests = requests[:1]
	}
	return s.apply(requests...)
}

func isSubsequence(part, whole string) bool {
	for i := 0; i < len(whole) && part != ""; i++ {
		if whole[i] == part[0] {
			part = part[1:]
		}
	}
	return part == ""
}

// Installing costs most, so each generated home is installed once, and then
// put back to that state for each way of going on.
func TestInstallAndRemoval(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		s := drawScenario(t)
		original := s.tree()
		installed := s.run()
		if len(installed.Changes) == 0 {
			t.Fatal("the first install changed nothing")
		}
		s.wantForeignBytesAndLook()

		s.fault = func(step string) error { return fmt.Errorf("a second install wrote (%s)", step) }
		s.run()
		s.fault = nil
		s.run(remove)
		s.wantTree("after removal", original)

		s.replay(installed)
		for name := range s.files {
			edit := map[string][2]string{
				".json": {`"before"`, `"after", "added": 1`},
				".toml": {`"before"`, `"after" # noted`},
				".md":   {"Said before.", "Said after, and more."},
			}[filepath.Ext(name)]
			s.change(name, edit[0], edit[1])
			original["/"+name] = strings.Replace(original["/"+name], edit[0], edit[1], 1)
		}
		s.run(remove)
		s.wantTree("after edits and removal", original)

		s.replay(installed)
		s.loseRecord()
		s.run(remove)
		s.wantNoEntries()
	})
}

func (s scenario) wantForeignBytesAndLook() {
	for name, before := range s.files {
		after := s.read(name)
		// These are the values that ao overrides or wraps.
		foreign := strings.NewReplacer("false", "", "[ 'beep',"+s.look.eol+"  \"--loud\" ]", "beep--loud").Replace(before)
		if !isSubsequence(foreign, after) {
			s.Fatalf("%s lost bytes:\n%s\nbecame\n%s", name, before, after)
		}
		if lf, crlf := strings.Count(after, "\n"), strings.Count(after, "\r\n"); strings.Contains(before, "\n") && crlf != map[string]int{"\r\n": lf}[s.look.eol] {
			s.Fatalf("%s mixes line ends: %q", name, after)
		}
		for line := range strings.Lines(after) {
			lead := line[:len(line)-len(strings.TrimLeft(line, " \t"))]
			if strings.HasSuffix(name, ".json") && strings.ReplaceAll(lead, s.look.indent, "") != "" {
				s.Fatalf("%s has a foreign indentation: %q", name, line)
			}
		}
	}
}

func (s scenario) wantNoEntries() {
	tree := s.tree()
	for _, name := range slices.Sorted(maps.Keys(tree)) {
		for _, mark := range []string{s.Executable, "&& ao hook", "ao:end", contract.Signature, "mcp_servers.ao", `"ao"`} {
			if strings.Contains(tree[name], mark) {
				s.Fatalf("%s still holds %q:\n%s", name, mark, tree[name])
			}
		}
		if before := s.files[strings.TrimPrefix(name, "/")]; strings.Count(tree[name], "ciao") != strings.Count(before, "ciao") ||
			strings.Count(tree[name], "beep") != strings.Count(before, "beep") {
			s.Fatalf("%s lost something of the user's:\n%s", name, tree[name])
		}
	}
}

func TestFullToMinimalAndBackIsExact(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		s := drawScenario(t)
		original := s.tree()
		s.run(hooksOnly, minimal)
		small := s.tree()
		s.run(hooksOnly)
		full := s.tree()
		s.run(hooksOnly, minimal)
		s.wantTree("full to minimal", small)
		s.run(hooksOnly)
		s.wantTree("minimal to full", full)
		s.run()
		s.run(hooksOnly, remove)
		s.run(remove)
		s.wantTree("after removal in two steps", original)
	})
}
