//go:build e2e

package e2e

import (
	"strings"
	"testing"

	"github.com/ao/ao/e2e/internal/rig"
)

// No hook is installed at first, so only the notebook can bring the fact.
func TestClaudeLoadsTheNotebookAndSharedLearnings(t *testing.T) {
	rig.Each(t, []rig.Client{rig.Claude}, func(_ *testing.T, w *rig.World, client rig.Client) {
		w.AO("remember", "staging listens on 6543")
		w.AO("notebook", "update")
		w.Run(client, "Hello.").WantSaw("staging listens on 6543")

		w.WriteFile(".agents/learnings/vpn.md", strings.Join([]string{"---", "tags: [rule]", "---", "Deploys need the VPN."}, "\r\n"))
		w.AO("setup", "--yes", "--ide", "claude")
		w.Run(client, "Hello.").WantSaw("(from the repository) Deploys need the VPN.")
	})
}
