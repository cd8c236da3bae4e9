package install

import (
	"context"
	"fmt"

	"github.com/ao/ao/contract"
)

// Render returns the files that a request would give a user who has none yet,
// and the hook commands in them.
func (e *Engine) Render(ctx context.Context, request Request) ([]Change, []Hook, error) {
	blank := &run{engine: e, files: &workspace{blank: true}, record: &record{Originals: map[string]original{}}, committed: map[string]bool{}}
	j, err := blank.newJob(ctx, request)
	if err != nil {
		return nil, nil, err
	}
	j.putWanted()
	j.register()
	var changes []Change
	for _, d := range blank.used {
		changes = append(changes, newChange(d.name, d.path, nil, d.data))
	}
	return changes, j.installedHooks(), blank.err()
}

// Plugin renders ao as a plugin for the newest version of a client. A portable
// plugin calls ao from PATH, so that it can be given to others.
func (e *Engine) Plugin(adapter contract.Adapter, release, skill string, portable bool) (contract.Plugin, error) {
	packager, ok := adapter.(contract.Packager)
	if !ok {
		return contract.Plugin{}, fmt.Errorf("ao has no plugin for %s: use `ao setup --runtime %s`", adapter.Info().Title, adapter.Info().Name)
	}
	scope := contract.ScopeUser
	if portable {
		scope = contract.ScopeProject
	}
	program := e.program(scope)
	program.via = "plugin"
	return packager.Plugin(contract.Target{
		Host: e.Host, Scope: scope, Skill: skill, Program: program, Files: &workspace{blank: true},
		Events: wantedEvents(adapter.Capabilities(""), false, nil),
	}, release), nil
}
