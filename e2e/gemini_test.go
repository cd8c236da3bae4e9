//go:build e2e

package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ao/ao/e2e/internal/rig"
)

// geminiWorld has ao set up for Gemini CLI, with the user's hooks if any.
func geminiWorld(t *testing.T, hooks string, setupArgs ...string) *rig.World {
	t.Helper()
	t.Parallel()
	w := rig.New(t, rig.Gemini)
	if hooks != "" {
		w.WriteFile("~/.config/ao/hooks.toml", hooks)
	}
	w.AO(append([]string{"setup", "--yes"}, setupArgs...)...)
	return w
}

func TestGeminiKnowsARememberedFact(t *testing.T) {
	for _, scope := range []string{"user", "project"} {
		t.Run(scope, func(t *testing.T) {
			w := geminiWorld(t, "", "--scope", scope)
			w.AO("remember", "staging listens on 6543")
			got := w.Run(rig.Gemini, "Which port does staging listen on?", rig.Shell("true"))
			if n := strings.Count(got.Turns[0].Text, "staging listens on 6543"); n != 1 {
				t.Errorf("the first request holds the fact %d times, want once", n)
			}
			got.WantNoExtraTurn()
			for _, complaint := range []string{"Hook system message", "failed", "Invalid", "blocked"} {
				if strings.Contains(got.Stderr, complaint) {
					t.Errorf("the client complains:\n%s", got.Stderr)
				}
			}
		})
	}
}

func TestGeminiObeysGuards(t *testing.T) {
	w := geminiWorld(t, `
[[hook]]
name = "no-touching"
on = "PreToolUse"
tool = "shell"
match = "touch forbidden"
deny = "That command is off limits."

[[hook]]
name = "no-env"
on = "PreToolUse"
tool = "edit"
match = '\.env$'
deny = "That file is off limits."

[[hook]]
name = "no-poems"
on = "UserPromptSubmit"
match = "poem"
deny = "No poems here."
`)
	w.WriteFile("app.env", "PORT=1\n")
	got := w.Run(rig.Gemini, "Go.", rig.Shell("touch forbidden"), rig.Edit("app.env", "1", "2"), rig.Write("new.env", "x"), rig.Shell("touch harmless"))
	got.WantSaw("That command is off limits.", "That file is off limits.")
	got.WantNoExtraTurn()
	if w.Exists("forbidden") || w.Exists("new.env") || w.ReadFile("app.env") != "PORT=1\n" || !w.Exists("harmless") {
		t.Errorf("want only the harmless command to have run; the project holds:\n%s", w.Sh("ls; cat app.env"))
	}
	got = w.Play(rig.Gemini, rig.Session{Prompt: "Write a poem.", MayFail: true})
	if len(got.Turns) > 0 || !strings.Contains(got.Stderr, "No poems here.") {
		t.Errorf("a refused prompt gave %d turns and:\n%s", len(got.Turns), got.Stderr)
	}
}

func TestGeminiCarriesContextAroundTools(t *testing.T) {
	w := geminiWorld(t, `
[[hook]]
name = "before"
on = "PreToolUse"
match = "echo fine"
context = "Held from before the call."

[[hook]]
name = "failed-command"
on = "PostToolUseFailure"
tool = "shell"
context = "A command failed."

[[hook]]
name = "failed-read"
on = "PostToolUseFailure"
tool = "read"
context = "A read failed."

[[hook]]
name = "rewrite"
on = "PreToolUse"
match = "touch old"
run = '''echo '{"input": {"command": "touch new"}}' '''
`)
	got := w.Run(rig.Gemini, "Go.", rig.Shell("echo fine"), rig.Shell("exit 3"), rig.Read("missing.txt"), rig.Shell("touch old"))
	for i, text := range []string{"Held from before the call.", "A command failed.", "A read failed."} {
		if turn := got.First(text); turn != i+1 {
			t.Errorf("%q arrived in turn %d, want %d", text, turn, i+1)
		}
	}
	got.WantSaw("File not found")
	got.WantNoExtraTurn()
	if w.Exists("old") || !w.Exists("new") {
		t.Error("the command was not replaced")
	}
}

func TestGeminiContinuesOnce(t *testing.T) {
	w := geminiWorld(t, `
[[hook]]
name = "tests-first"
on = "Stop"
run = '''echo '{"continue": "Run the tests first."}' '''
`)
	got := w.Run(rig.Gemini, "Go.")
	got.WantSaw("Run the tests first.")
	if n := got.ExtraTurns(); n != 1 {
		t.Errorf("the model took %d extra turns, want 1", n)
	}
}

func TestGeminiSendsEachEventOnce(t *testing.T) {
	w := geminiWorld(t, `
[[hook]]
name = "record"
on = ["SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "PostToolUseFailure", "PreCompact", "Stop", "SessionEnd"]
run = '''grep -o '"event":"[A-Za-z]*"' | cut -d'"' -f4 >> "$HOME/events"'''
`)
	w.AO("hooks", "install", "--scope", "project")
	w.Run(rig.Gemini, "Go.", rig.Shell("true"), rig.Shell("false"))
	const want = "SessionStart UserPromptSubmit PreToolUse PostToolUse PreToolUse PostToolUseFailure Stop SessionEnd"
	if got := strings.Join(strings.Fields(w.ReadFile("~/events")), " "); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	w.Play(rig.Gemini, rig.Session{Prompt: "/compress", Resume: true, MayFail: true})
	if n := strings.Count(w.ReadFile("~/events"), "PreCompact"); n != 1 {
		t.Errorf("/compress gave PreCompact %d times, want once", n)
	}
}

func TestGeminiGetsToolsRulesAndSkill(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Gemini)
	const settings = "{\n  // mine\n  \"context\": {\"fileName\": \"AGENTS.md\"}\n}\n"
	w.WriteFile("~/.gemini/settings.json", settings)
	w.WriteFile("~/.gemini/AGENTS.md", "Prefer tabs.\n")
	w.AO("setup", "--yes")
	got := w.Run(rig.Gemini, "Go.", rig.MCP("ao", "remember", rig.Args{"text": "the cache lives in redis"}), rig.Call("activate_skill", rig.Args{"name": "ao"}))
	longestLine := func(file string) (longest string) {
		for line := range strings.Lines(w.ReadFile(file)) {
			if len(line) > len(longest) && !strings.HasPrefix(line, "description:") {
				longest = line
			}
		}
		return strings.TrimSpace(longest)
	}
	got.WantSaw("Prefer tabs.", longestLine("~/.gemini/GEMINI.md"), longestLine("~/.agents/skills/ao/SKILL.md"))
	if !strings.Contains(w.AO("list"), "the cache lives in redis") {
		t.Errorf("the remember tool stored nothing:\n%s", got.Stderr)
	}
	w.AO("setup", "--remove", "--yes")
	if w.ReadFile("~/.gemini/settings.json") != settings || w.Exists("~/.gemini/GEMINI.md") || w.Exists("~/.agents") {
		t.Error("removal did not restore the user's files")
	}
}

func TestGeminiWorksOnWhenAOIsGone(t *testing.T) {
	w := geminiWorld(t, "")
	if err := os.Remove(filepath.Join(w.Bin, "ao")); err != nil {
		t.Fatal(err)
	}
	w.Run(rig.Gemini, "Go.", rig.Shell("touch done")).WantNoExtraTurn()
	if !w.Exists("done") {
		t.Error("the dead hook blocked a command")
	}
}

func TestGeminiMeetsAnErrorWithItsFix(t *testing.T) {
	w := geminiWorld(t, "")
	w.WriteFile("test.sh", `[ "$(sh sum.sh 2 3)" = 5 ] || { echo "FAIL: sum of 2 and 3 is wrong" >&2; exit 1; }`+"\n")
	const broken = "expr $1 - $2\n"
	w.WriteFile("sum.sh", broken)
	w.Run(rig.Gemini, "Make the test pass.", rig.Shell("sh test.sh"), rig.Edit("sum.sh", "$1 - $2", "$1 + $2"), rig.Shell("sh test.sh"))
	w.AO("extract")
	w.WriteFile("sum.sh", broken)
	got := w.Run(rig.Gemini, "Go.", rig.Shell("sh test.sh"))
	if _, after, _ := strings.Cut(got.Last().Text, "Exit Code: 1"); !strings.Contains(after, "$1 + $2") {
		t.Errorf("the fix does not follow the error; ao knows:\n%s", w.AO("list"))
	}
	got.WantNoExtraTurn()
}
