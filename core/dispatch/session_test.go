package dispatch

import (
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/ao/ao/contract"
)

func TestWhatAnEventCannotCarryArrivesOnceLater(t *testing.T) {
	c := newClient(t)
	equal(t, c.send(on(contract.PreCompact), contract.Reply{Context: "early", Message: "m"}), contract.Reply{})
	equal(t, c.send(on(contract.Stop)), contract.Reply{})
	equal(t, c.send(contract.Input{Event: contract.PreToolUse, SessionID: "another"}), contract.Reply{})
	equal(t, c.send(on(contract.UserPromptSubmit), contract.Reply{Deny: "no"}), contract.Reply{Deny: "no", Message: "m"})
	equal(t, c.send(on(contract.PreToolUse), contract.Reply{Context: "now"}), contract.Reply{Context: "early\n\nnow"})
	equal(t, c.send(on(contract.PreToolUse)), contract.Reply{})
}

func TestContextWaitsForItsOwnAgent(t *testing.T) {
	c := newClient(t)
	c.send(on(contract.Stop), contract.Reply{Context: "main"})
	c.send(from("sub", contract.PreCompact), contract.Reply{Context: "sub"})
	c.send(from("done", contract.SubagentStop), contract.Reply{Context: "findings"})
	equal(t, c.send(from("sub", contract.PreToolUse)).Context, "sub")
	equal(t, c.send(from("done", contract.PreToolUse)).Context, "")
	equal(t, c.send(on(contract.PreToolUse)).Context, "main\n\nfindings")
}

func TestADenyThatCannotBeEnforcedBecomesContext(t *testing.T) {
	result := newClient(t).through("", on(contract.PostToolUse), saying(contract.Reply{Deny: "lint fails"}))
	equal(t, result.Reply, contract.Reply{Context: "A hook objected at PostToolUse: lint fails"})
	equal(t, len(result.Notes), 1)
}

func TestContextsAreFittedWhole(t *testing.T) {
	c := newClient(t)
	a, b := strings.Repeat("a", 150), strings.Repeat("b", 150)
	equal(t, c.send(on(contract.PostToolUse), contract.Reply{Context: a}, contract.Reply{Context: b}, contract.Reply{Context: "c"}).Context, a+"\n\nc")
	equal(t, c.send(on(contract.PostToolUse)).Context, b)

	got := c.send(on(contract.PostToolUse), contract.Reply{Context: strings.Repeat("語", 500)}, contract.Reply{Context: "c"}).Context
	if len(got) > fakeLimit || !utf8.ValidString(got) || !strings.HasSuffix(got, "語"+cutMarker+"\n\nc") {
		t.Errorf("got %d bytes: %q", len(got), got)
	}
	equal(t, c.send(on(contract.PostToolUse)).Context, "")
}

func TestEveryContextArrivesOnceAndWithinTheLimit(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		var q queue
		sizes := rapid.SliceOfN(rapid.IntRange(0, 150), 1, 10).Draw(rt, "sizes")
		for i, size := range sizes {
			q.push("", fmt.Sprintf("<%d>%s", i, strings.Repeat("é", size)))
		}
		var all string
		for range sizes {
			text := q.take("", fakeLimit)
			if all += text; len(text) > fakeLimit || !utf8.ValidString(text) {
				rt.Fatalf("took %d bytes: %q", len(text), text)
			}
		}
		for i := range sizes {
			if n := strings.Count(all, fmt.Sprintf("<%d>", i)); n != 1 {
				rt.Fatalf("context %d arrived %d times", i, n)
			}
		}
	})
}

func TestOnlyTheNewestContextsWait(t *testing.T) {
	c := newClient(t)
	for i := range 100 {
		c.send(on(contract.PreCompact), contract.Reply{Context: fmt.Sprint(i)})
	}
	got := strings.Fields(c.send(on(contract.PreToolUse)).Context)
	equal(t, []any{len(got), got[0]}, []any{maxWaiting, fmt.Sprint(100 - maxWaiting)})
}

func TestEachEventIsHandledOnceWhateverTheOrderOfItsEntries(t *testing.T) {
	c := newClient(t)
	for _, order := range []string{"abc", "cba", "bac", "abc"} {
		for i, entry := range order {
			equal(t, c.through(string(entry), on(contract.PreToolUse)).Outcome == Handled, i == 0)
		}
	}
}

func TestARepeatThroughOneEntryIsAlwaysHandled(t *testing.T) {
	c := newClient(t)
	for range 3 {
		equal(t, c.through("a", on(contract.PreToolUse)).Outcome, Handled)
	}
	other := on(contract.PreToolUse)
	other.Tool = &contract.Tool{Command: "ls"}
	equal(t, c.through("b", other).Outcome, Handled)
	c.now = c.now.Add(arrivalLife + 2*time.Second)
	equal(t, c.through("b", on(contract.PreToolUse)).Outcome, Handled)
}

func TestATwinIsKnownAfterItsInputWasRewritten(t *testing.T) {
	c, in := newClient(t), on(contract.PreToolUse)
	in.Tool = &contract.Tool{Command: "ls", Input: []byte(`{"command":"ls"}`)}
	equal(t, c.through("a", in, saying(contract.Reply{Input: []byte(`{"wait": 1, "command": "nice ls"}`)})).Outcome, Handled)
	in.Tool = &contract.Tool{Command: "nice ls", Input: []byte(`{"command":"nice ls","wait":1}`)}
	equal(t, c.through("b", in).Outcome, Duplicate)
	equal(t, c.through("a", in).Outcome, Handled)
}

func TestParallelTwinsAreHandledOnce(t *testing.T) {
	c := newClient(t)
	var handled atomic.Int32
	var calls sync.WaitGroup
	for i := range 16 {
		calls.Go(func() {
			in := on(contract.PreToolUse)
			in.Tool = &contract.Tool{Command: fmt.Sprint(i / 4)}
			if c.through(fmt.Sprint(i%2), in).Outcome == Handled {
				handled.Add(1)
			}
		})
	}
	calls.Wait()
	equal(t, handled.Load(), 8)
}

func TestContinueIsHonouredOnceATurn(t *testing.T) {
	const reason = "The tests still fail; fix them."
	type step struct {
		in contract.Input
		// want is whether a stop is prolonged, or a prompt synthetic.
		want bool
	}
	stop := func(turn string, continued, want bool) step {
		return step{contract.Input{Event: contract.Stop, TurnID: turn, Continued: continued}, want}
	}
	prompt := func(turn, text string, want bool) step {
		return step{contract.Input{Event: contract.UserPromptSubmit, TurnID: turn, Prompt: text}, want}
	}
	agent := func(id string, event contract.Event, turn string, want bool) step {
		return step{contract.Input{Event: event, TurnID: turn, Agent: &contract.Agent{ID: id}}, want}
	}
	for name, steps := range map[string][]step{
		"turn ids alone":   {stop("1", false, true), stop("1", false, false), stop("1", false, false), stop("2", false, true), stop("3", false, true)},
		"the flag alone":   {stop("", false, true), stop("", true, false), stop("", true, false), stop("", false, true)},
		"another hook's":   {stop("1", true, false)},
		"nothing to go by": {stop("", false, true), stop("", false, false), stop("", false, true)},
		"prompts alone": {
			prompt("", "go", false), stop("", false, true), stop("", false, false), stop("", false, false),
			prompt("", reason, false), stop("", false, true), prompt("", "interrupting", false), stop("", false, true),
		},
		"a replayed reason": {
			prompt("1", "go", false), stop("1", false, true), prompt("2", "<hook>"+reason+"</hook>", true), stop("2", false, false),
			prompt("3", "more", false), stop("3", false, true),
		},
		"each agent": {
			agent("a", contract.SubagentStop, "1", true), agent("b", contract.SubagentStop, "1", true), stop("1", false, true),
			agent("a", contract.SubagentStop, "1", false),
		},
		"an idle teammate": {agent("a", contract.TeammateIdle, "1", true), agent("a", contract.TeammateIdle, "2", false)},
	} {
		c := newClient(t)
		for i, s := range steps {
			var handlers []Handler
			if s.in.Event.Stops() {
				handlers = append(handlers, saying(contract.Reply{Deny: reason}))
			}
			result := c.through("", s.in, handlers...)
			if got := result.Reply.Continue == reason || result.Input.Synthetic; got != s.want {
				t.Errorf("%s: step %d gave %v", name, i, got)
			}
		}
	}
}
