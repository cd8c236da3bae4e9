package recall

import (
	"strings"
	"testing"
	"time"

	"github.com/ao/ao/internal/config"
	"github.com/ao/ao/internal/machine"
	"github.com/ao/ao/internal/memory/store"
)

func TestOnlyMemoryIsRecalled(t *testing.T) {
	s := store.New(machine.Env{Vars: []string{"AO_HOME=" + t.TempDir()}, Now: time.Now})
	defer s.Close()
	err := s.Write(t.Context(), func(tx *store.Tx) error {
		if _, _, err := tx.Add(store.Memory{Namespace: "p", Text: "staging listens on 6543", Tags: []string{"x"}}); err != nil {
			return err
		}
		a, err := Startup(tx, config.Lean, Request{Namespace: "p", CrossNamespace: true})
		if err != nil {
			return err
		}
		b, err := Prompt(tx, "which port does staging listen on?", Request{Namespace: "p"})
		if !strings.Contains(a.Text, "6543") || !strings.Contains(b.Text, "6543") {
			t.Error(a, b)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}
