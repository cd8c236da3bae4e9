//go:build e2e

package e2e

import (
	"slices"
	"strings"
	"testing"

	"github.com/ao/ao/adapters/codex"
	"github.com/ao/ao/contract"
	"github.com/ao/ao/e2e/internal/rig"
)

func everyCodex() []rig.Client { return []rig.Client{rig.Codex, rig.Codex115, rig.Codex110} }

// obey runs the `ao codex` command that the model's instructions give.
func obey(verb string) rig.Step {
	return rig.Compute(func(r rig.Request) rig.Step {
		for line := range strings.Lines(r.UserText) {
			if line = strings.TrimSpace(line); strings.HasSuffix(line, " codex "+verb) {
				return rig.Shell(line)
			}
		}
		return rig.Say("I was not told to run " + verb)
	})
}

// opening is what a model that follows its instructions does first.
func opening(client rig.Client) []rig.Step {
	if client == rig.Codex110 {
		return []rig.Step{obey("start")}
	}
	return nil
}

func wantCodexQuiet(t *testing.T, got rig.Result) {
	t.Helper()
	got.WantNoExtraTurn()
	for line := range strings.Lines(strings.ToLower(got.Stderr)) {
		ours := strings.HasPrefix(line, "ao: ") || strings.HasPrefix(line, "hook") && strings.Contains(line, "fail")
		warning := strings.HasPrefix(line, "warning") || strings.Contains(line, "deprecated") || strings.Contains(line, " error ")
		// Codex says these without ao too.
		usual := strings.Contains(line, "bubblewrap") || strings.Contains(line, "refresh available models") || strings.Contains(line, "ask a human for approval")
		if ours || warning && !usual {
			t.Errorf("the client complained: %s", line)
		}
	}
}

func TestCodexKnowsTheFact(t *testing.T) {
	for name, prepare := range map[string]func(*rig.World){
		"plain": func(*rig.World) {},
		"odd paths": func(w *rig.World) {
			moveAO(w)
			w.Env = append(w.Env, "AO_HOME="+w.Path("~/ao home"))
		},
	} {
		t.Run(name, func(t *testing.T) {
			rig.Each(t, everyCodex(), func(t *testing.T, w *rig.World, client rig.Client) {
				prepare(w)
				w.AO("remember", stagingFact)
				w.AO("setup", "--yes", "--trust")
				got := w.Run(client, "Hello.", append(opening(client), rig.Shell("true"), rig.Write("a.txt", "a\n"))...)
				if turn := got.First(stagingFact); turn != len(opening(client)) {
					t.Errorf("the fact came in turn %d\n%s", turn, got.Stderr)
				}
				wantCodexQuiet(t, got)
				waitUntil(t, "the turn has reached ao", func() bool { return handledEvents(t, w)[contract.Stop] == 1 })
				if n := handledEvents(t, w)[contract.SessionStart]; n != 1 {
					t.Errorf("SessionStart was handled %d times", n)
				}

				w.AO("setup", "--remove", "--yes")
				w.Run(client, "Hello.").WantUnseen(stagingFact, "codex start")
			})
		})
	}
}

func TestCodexAwaitsTrust(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Codex)
	w.AO("remember", stagingFact)
	w.AO("setup", "--yes")
	awaiting := func() bool {
		return strings.Contains(w.Exec(rig.Cmd{Argv: []string{"ao", "hooks", "show"}}).Stdout, "awaiting trust")
	}
	if !awaiting() {
		t.Error("show does not say that Codex is awaiting trust")
	}
	w.Run(rig.Codex, "Hello.").WantUnseen(stagingFact)

	w.AO("hooks", "install", "--trust")
	if awaiting() {
		t.Error("show still says that Codex is awaiting trust")
	}
	w.Run(rig.Codex, "Hello.").WantSaw(stagingFact)
}

// Codex ties trust to a hook's position, which removing ao's entry would change.
func TestCodexKeepsTrustingTheHookBehindAOs(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Codex)
	w.AO("remember", stagingFact)
	w.AO("setup", "--yes", "--trust")
	w.Sh(`node -e '
		const fs = require("fs"), file = process.env.HOME + "/.codex/hooks.json", all = JSON.parse(fs.readFileSync(file))
		all.hooks.SessionStart.push({hooks: [{type: "command", command: "echo from my own hook"}]})
		fs.writeFileSync(file, JSON.stringify(all, null, 2))'`)
	w.AO("setup", "--yes", "--trust")
	w.Run(rig.Codex, "Hello.").WantUnseen("from my own hook") // --trust is for ao's entries alone.

	w.Sh("node " + w.WriteFile("~/trust.js", trustEveryHook))
	w.Run(rig.Codex, "Hello.").WantSaw(stagingFact, "from my own hook")
	w.AO("setup", "--remove", "--yes")
	got := w.Run(rig.Codex, "Hello.")
	got.WantSaw("from my own hook")
	got.WantUnseen(stagingFact)
	wantCodexQuiet(t, got)
}

// trustEveryHook does what "trust all" does in Codex's own interface.
const trustEveryHook = `
const server = require("child_process").spawn("codex", ["app-server"], {stdio: ["pipe", "pipe", "inherit"]})
const send = message => server.stdin.write(JSON.stringify(message) + "\n")
send({id: 1, method: "initialize", params: {clientInfo: {name: "test", version: "1"}}})
require("readline").createInterface({input: server.stdout}).on("line", line => {
	const {id, result, error} = JSON.parse(line)
	if (error) throw new Error(line)
	if (id === 1) {
		send({method: "initialized"})
		send({id: 2, method: "hooks/list", params: {cwds: [process.cwd()]}})
	} else if (id === 2) {
		const value = Object.fromEntries(result.data[0].hooks.map(hook => [hook.key, {trusted_hash: hook.currentHash}]))
		send({id: 3, method: "config/batchWrite", params: {edits: [{keyPath: "hooks.state", mergeStrategy: "upsert", value}]}})
	} else if (id === 3) {
		server.stdin.end()
	}
})`

func TestCodexInTwoScopesIsHandledOnce(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Codex)
	w.WriteFile("~/.codex/config.toml", "[projects.'"+w.Project+"']\ntrust_level = 'trusted'\n")
	w.AO("remember", stagingFact)
	w.AO("hooks", "install", "--trust")
	w.AO("hooks", "install", "--trust", "--scope", "project")
	got := w.Run(rig.Codex, "Hello.", rig.Shell("true"), rig.Shell("true"))
	wantCodexQuiet(t, got)
	wantHandledOnce(t, w, got)
}

func TestCodexFailuresAreDerived(t *testing.T) {
	for mode, args := range map[string][]string{"code mode": nil, "plain tools": {"-m", "gpt-5.5"}} {
		t.Run(mode, func(t *testing.T) {
			t.Parallel()
			w := rig.New(t, rig.Codex)
			inputs := recordInputs(t, w, contract.PostToolUse, contract.PostToolUseFailure, contract.StopFailure)
			w.WriteFile("~/.config/ao/hooks.toml", w.ReadFile("~/.config/ao/hooks.toml")+"[[hook]]\nname = 'advise'\non = 'PostToolUseFailure'\ncontext = 'try the other way'\n")
			w.AO("hooks", "install", "--trust")
			got := w.Play(rig.Codex, rig.Session{Prompt: "Work.", Args: args, MayFail: true, Script: []rig.Step{
				rig.Shell("echo fine"), rig.Shell("exit 7"), rig.Write("a.txt", "one\ntwo\n"), rig.Edit("a.txt", "absent", "x"), rig.Edit("a.txt", "two", "2"),
				rig.APIError(401),
			}})
			if turn := got.First("try the other way"); turn != 2 {
				t.Errorf("the advice came in turn %d, want the one right after the failure", turn)
			}
			var events []contract.Event
			for _, in := range inputs() {
				events = append(events, in.Event)
			}
			const passed, failed = contract.PostToolUse, contract.PostToolUseFailure
			if want := []contract.Event{passed, failed, passed, failed, passed, contract.StopFailure}; !slices.Equal(events, want) {
				t.Fatalf("got %v, want %v", events, want)
			}
			if all := inputs(); *all[1].Tool.ExitCode != 7 || !strings.Contains(all[5].Error, "401") || all[0].ClientVersion != "0.177.3" {
				t.Errorf("got %+v", all)
			}
			wantTranscriptsAgree(t, w, codex.New(), inputs()[:5], 5)
			handledEvents(t, w)
		})
	}
}

func TestCodexSubagentsAndCompaction(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Codex)
	inputs := recordInputs(t, w, contract.PostToolUseFailure)
	w.AO("setup", "--yes", "--trust")
	got := w.Run(rig.Codex, "Work.", rig.Subagent("Look.", rig.Shell("ls none")), rig.Shell("true").Tokens(990_000))
	wantCodexQuiet(t, got)
	wantTranscriptsAgree(t, w, codex.New(), inputs(), 1)
	counts := handledEvents(t, w)
	for event, capability := range codex.New().Capabilities("").Events {
		if event.Canonical() && capability.Support == contract.Native && counts[event] == 0 {
			t.Errorf("%s never reached ao", event)
		}
	}
}

func TestCodexClosesOutWithoutSessionEnd(t *testing.T) {
	rig.Each(t, []rig.Client{rig.Codex115, rig.Codex110}, func(t *testing.T, w *rig.World, client rig.Client) {
		w.WriteFile("check.sh", "grep -q 42 answer.txt || { echo 'FAIL: TestAnswer: the widget count is wrong'; exit 3; }\n")
		w.WriteFile("answer.txt", "41\n")
		w.AO("setup", "--yes")
		// The model ignores AGENTS.md, so on 0.110 only notify is left.
		w.Run(client, "Make the check pass.", rig.Shell("sh check.sh"), rig.Edit("answer.txt", "41", "42"), rig.Shell("sh check.sh"))
		waitUntil(t, "the fix is a memory", func() bool {
			found := w.AO("search", "widget count", "--json")
			return strings.Contains(found, "answer.txt") && strings.Contains(found, "fixed")
		})
		if n := handledEvents(t, w)[contract.SessionEnd]; n != 0 {
			t.Errorf("SessionEnd was made up %d times", n)
		}
	})
}

func TestCodexDoesWhatItsTableSays(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Codex)
	answerEverything(w, codex.New(), `{"context":"context from EVENT","message":"for the person at EVENT","continue":"go on after EVENT"}`)
	w.AO("hooks", "install", "--trust")
	got := w.Run(rig.Codex, "Work.", rig.Subagent("Look.", rig.Say("Seen.")), rig.Shell("false"), rig.Shell("true").Tokens(990_000))
	wantContextFrom(got, contract.SessionStart, contract.UserPromptSubmit, contract.PreToolUse, contract.PostToolUse, contract.PostToolUseFailure, contract.PreCompact)
	wantEachAgentProlongedOnce(t, got)
	for line := range strings.Lines(got.Stderr) {
		if strings.HasPrefix(line, "hook:") && strings.Contains(line, "Failed") {
			t.Error(line)
		}
	}
}
