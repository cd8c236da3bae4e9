package install

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

func usersFiles() map[string]string {
	return map[string]string{settings: "{\r\n\t\"env\": {\"KEY\": \"x\"}\r\n}", codexConfig: "model = 'x'"}
}

// killedAt runs the requests and dies before the nth write, as far as the disk can tell.
func (w *world) killedAt(n int, requests []Request) (killed bool) {
	w.fault = func(string) error {
		if n--; n < 0 {
			panic("killed")
		}
		return nil
	}
	defer func() { w.fault, killed = nil, recover() == "killed" }()
	w.apply(requests...)
	return false
}

func (w *world) wantWhole(before, after map[string]string) {
	w.Helper()
	for name, content := range w.tree() {
		if content != before[name] && content != after[name] && !strings.HasSuffix(name, ".tmp") {
			w.Fatalf("%s is neither old nor new:\n%s", name, content)
		}
	}
}

func (w *world) wantNoLeftovers() {
	w.Helper()
	for _, pattern := range []string{"*/.*.tmp", "install/journal.json"} {
		if left, _ := filepath.Glob(filepath.Join(w.StateDir, pattern)); len(left) > 0 {
			w.Fatalf("left behind: %v", left)
		}
	}
}

func TestKilledAtEveryStep(t *testing.T) {
	for _, removing := range []bool{false, true} {
		for _, thenRemove := range []bool{false, true} {
			t.Run(fmt.Sprintf("removing=%v/then removing=%v", removing, thenRemove), func(t *testing.T) {
				t.Parallel()
				w := newWorld(t, "0.115.0", usersFiles())
				requests, trees := map[bool][]Request{false: w.both(minimal), true: w.both(remove)}, map[bool]map[string]string{true: w.tree()}
				w.apply(requests[false]...)
				trees[false] = w.tree()
				for n := 0; ; n++ {
					if n == 0 || thenRemove == removing { // else the last round has left that state
						w.apply(requests[!removing]...)
					}
					if !w.killedAt(n, requests[removing]) {
						if n < 15 {
							t.Errorf("only %d steps", n)
						}
						return
					}
					w.wantWhole(trees[true], trees[false])
					w.killedAt(n%4, requests[thenRemove]) // recovery may be killed too
					w.apply(requests[thenRemove]...)
					w.wantTree(fmt.Sprintf("killed at step %d", n), trees[thenRemove])
					w.wantNoLeftovers()
				}
			})
		}
	}
}

func TestFullDiskAtEveryStepChangesNothing(t *testing.T) {
	w := newWorld(t, "0.115.0", usersFiles())
	original := w.tree()
	for n := 0; ; n++ {
		steps := 0
		w.fault = func(step string) error {
			if steps++; steps == n+1 && step != "conclude" {
				return syscall.ENOSPC
			}
			return nil
		}
		_, err := w.Apply(context.Background(), w.both(minimal)...)
		if err == nil && n > 15 {
			return
		}
		if !errors.Is(err, syscall.ENOSPC) || !strings.Contains(err.Error(), "nothing was changed") {
			t.Fatalf("step %d: %v", n, err)
		}
		w.wantTree(fmt.Sprintf("full at step %d", n), original)
		w.wantNoLeftovers()
	}
}

func TestClientRewritingMeanwhileLosesNothing(t *testing.T) {
	w := newWorld(t, "", usersFiles())
	rewrites := 0
	w.fault = func(step string) error {
		if step == "backup" && rewrites < 10 {
			rewrites++
			w.write(codexConfig, w.read(codexConfig)+fmt.Sprintf("\nkey%d = 1", rewrites))
		}
		return nil
	}
	w.apply(w.both()...)
	w.fault = nil
	if config := w.read(codexConfig); strings.Count(config, "\nkey") != 10 || !strings.Contains(config, "[mcp_servers.ao]") {
		t.Errorf("config:\n%s", config)
	}
	w.apply(w.both(remove)...)
	if w.read(settings) != usersFiles()[settings] || !strings.HasSuffix(w.read(codexConfig), "key10 = 1") {
		t.Errorf("after removal: %q and %q", w.read(settings), w.read(codexConfig))
	}

	w.fault = func(string) error { w.write(codexConfig, w.read(codexConfig)+"\n#"); return nil }
	if _, err := w.Apply(context.Background(), w.both()...); !errors.Is(err, errChanged) || w.read(settings) != usersFiles()[settings] {
		t.Errorf("with a file that never rests: %v", err)
	}
}

func TestBackupsArePrivateAndPrunedKeepingTheFirst(t *testing.T) {
	w := newWorld(t, "", usersFiles())
	w.Now = func() time.Time { return time.Unix(1e9, 0) }
	for range backupsKept {
		w.apply(w.request(claudeCode, hooksOnly))
		w.apply(w.request(claudeCode, hooksOnly, minimal))
	}
	backups, err := w.Backups()
	if w.must(err); len(backups) != backupsKept {
		t.Fatalf("%d backups", len(backups))
	}
	if info, err := os.Stat(backups[0].Copy); err != nil || info.Mode() != 0o600 {
		t.Errorf("first backup: %v, %v", info, err)
	}
	installed := w.read(settings)
	plan, err := w.Restore(context.Background(), backups[0].ID)
	if w.must(err); w.read(settings) != usersFiles()[settings] {
		t.Errorf("restored %q", w.read(settings))
	}
	_, err = w.Restore(context.Background(), plan.Changes[0].Backup)
	if w.must(err); w.read(settings) != installed {
		t.Error("a restore cannot be undone")
	}
}

func TestNewerRecordIsRefusedAndDamagedOneIgnored(t *testing.T) {
	w := newWorld(t, "", usersFiles())
	w.apply(w.both()...)
	w.must(os.WriteFile(w.recordPath(), []byte(`{"version": 2, "installs": {}}`), 0o600))
	if _, err := w.Apply(context.Background(), w.both(remove)...); err == nil || !strings.Contains(err.Error(), "newer ao") {
		t.Errorf("newer record: %v", err)
	}
	w.must(os.WriteFile(w.recordPath(), []byte(`{"vers`), 0o600))
	w.apply(w.both(remove)...)
	if w.read(settings) != usersFiles()[settings] {
		t.Errorf("after removal with a damaged record: %q", w.read(settings))
	}
}

func TestNothingToDoLeavesNoTrace(t *testing.T) {
	w := newWorld(t, "", usersFiles())
	w.apply(w.both(remove)...)
	if _, err := os.Stat(w.StateDir); err == nil {
		t.Error("the state folder was created")
	}
}
