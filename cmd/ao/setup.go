package main

import (
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/ao/ao/contract"
	"github.com/ao/ao/core/install"
)

func (a *app) setupCommands() []*cobra.Command {
	return []*cobra.Command{a.demoCommand(), a.setupCommand(), a.doctorCommand(), a.backupCommand(), a.pluginCommand()}
}

type setupOptions struct {
	installOptions
	yes, purge bool
	// everywhere is --remove without --scope.
	everywhere bool
}

func (a *app) setupCommand() *cobra.Command {
	var options setupOptions
	options.request.Parts = []contract.Part{contract.PartHooks, contract.PartMCP, contract.PartRules, contract.PartSkill}
	command := &cobra.Command{
		Use:   "setup",
		Short: "Install hooks, MCP server, rules block and skill, or remove them",
		Long: `Set ao up in every agent found, or in those named: hooks, the MCP server with the
permission that its tools need, a short rules block and the ao skill. It shows the
plan and asks. Only ao's own bytes change, and each file is backed up first.

--remove takes all of it out again, in every scope and project on record unless
--scope names one. Memories stay unless --purge is given.`,
		Example: "  ao setup\n  ao setup --yes --ide codex --trust\n  ao setup --remove",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			options.ask = !options.yes
			options.everywhere = options.request.Remove && !command.Flags().Changed("scope")
			return a.setup(command.Context(), options)
		},
	}
	installFlags(command, &options.installOptions, "replace, or with --remove take out, entries of ao's that you edited")
	trustFlag(command, &options.installOptions)
	command.Flags().BoolVarP(&options.yes, "yes", "y", false, "do not ask")
	command.Flags().BoolVar(&options.request.Remove, "remove", false, "take ao out of the agents' settings")
	command.Flags().BoolVar(&options.purge, "purge", false, "with --remove, also delete ao's own files: memories, config, backups and logs")
	command.MarkFlagsMutuallyExclusive("remove", "trust")
	return command
}

func (a *app) setup(ctx context.Context, options setupOptions) error {
	if options.purge && !options.request.Remove {
		return errors.New("--purge goes with --remove")
	}
	engine := a.engine()
	requests, err := a.requests(ctx, engine, options.installOptions)
	if err == nil && options.everywhere {
		requests, err = everywhere(engine, requests)
	}
	if err == nil && options.purge {
		err = a.checkPurge(engine, requests, options)
	}
	if err != nil {
		return err
	}
	report, err := a.carryOut(ctx, engine, requests, options.installOptions)
	if err != nil {
		return err
	}
	if options.purge {
		return a.purge(report)
	}
	return a.printReport(report)
}

// everywhere adds, to removals in user scope, those runtimes' other installs on record.
func everywhere(engine *install.Engine, requests []install.Request) ([]install.Request, error) {
	sites, err := engine.Sites()
	for _, request := range slices.Clone(requests) {
		for _, site := range sites {
			if site.Runtime == request.Adapter.Info().Name && site.Scope != contract.ScopeUser {
				request.Scope, request.Project = site.Scope, site.Project
				requests = append(requests, request)
			}
		}
	}
	return requests, err
}
