//go:build e2e

package e2e

import (
	"strings"
	"testing"

	"github.com/ao/ao/e2e/internal/rig"
)

const (
	gateText     = "look in the project's memory first"
	reminderText = "Check any claim"
)

func withPolicy(t *testing.T, policy string) *rig.World {
	t.Parallel()
	w := rig.New(t, rig.Claude)
	w.WriteFile("~/.config/ao/config.toml", "[policy]\n"+policy+"\n")
	w.WriteFile("notes.txt", "kept in a file\n")
	w.AO("setup", "--yes")
	t.Cleanup(func() { w.AO("extract") })
	return w
}

func TestTheGateDeniesTheFirstRead(t *testing.T) {
	w := withPolicy(t, "recall_gate = true")
	got := w.Run(rig.Claude, "Read it.", rig.Read("notes.txt"), rig.Read("notes.txt"))
	if denied, read := got.First(gateText), got.First("kept in a file"); denied != 1 || read != 2 {
		t.Errorf("the denial came in request %d and the file in %d, want 1 and 2", denied, read)
	}
	got = w.Run(rig.Claude, "Read it.", rig.MCP("ao", "recall", rig.Args{"query": "notes"}), rig.Read("notes.txt"))
	got.WantUnseen(gateText)
	got.WantSaw("kept in a file")
}

func TestTheGuardStopsAWriteToMemoryFiles(t *testing.T) {
	w := withPolicy(t, "guard_memory_files = true")
	got := w.Run(rig.Claude, "Write.", rig.Write("MEMORY.md", "x\n"), rig.Shell("echo x >> MEMORY.md"), rig.Write("docs/memory/x.md", "x\n"))
	got.WantSaw("memory files are kept by ao")
	if w.Exists("MEMORY.md") || !w.Exists("docs/memory/x.md") {
		t.Errorf("MEMORY.md exists: %v; docs/memory/x.md exists: %v", w.Exists("MEMORY.md"), w.Exists("docs/memory/x.md"))
	}
}

func TestTheBlockingReminderFiresOnce(t *testing.T) {
	w := withPolicy(t, `stop_reminder = "block"`)
	got := w.Run(rig.Claude, "Work.", rig.Write("a.txt", "a\n"))
	if got.ExtraTurns() != 1 || !strings.Contains(got.Last().Text, reminderText) {
		t.Errorf("%d extra turns, want one with the reminder", got.ExtraTurns())
	}
	w.Run(rig.Claude, "Hello.").WantNoExtraTurn()
}
