package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/ao/ao/contract"
)

func runtimeNames() []string {
	var names []string
	for _, adapter := range adapters() {
		names = append(names, adapter.Info().Name)
	}
	return names
}

// adaptersNamed looks runtimes up by name, in any letter case. They keep the order of [adapters].
func adaptersNamed(names []string) ([]contract.Adapter, error) {
	all, known := adapters(), runtimeNames()
	var indexes []int
	for _, name := range names {
		i := slices.Index(known, strings.ToLower(strings.TrimSpace(name)))
		if i < 0 {
			return nil, fmt.Errorf("unknown runtime %q: choose from %s", name, strings.Join(known, ", "))
		}
		indexes = append(indexes, i)
	}
	var found []contract.Adapter
	for i, adapter := range all {
		if slices.Contains(indexes, i) {
			found = append(found, adapter)
		}
	}
	return found, nil
}

// runtimeFlag adds the repeatable --runtime flag, which is also spelled --ide.
func runtimeFlag(command *cobra.Command, names *[]string) {
	command.Flags().StringSliceVar(names, "runtime", nil, "a `runtime` to act on; repeatable, also spelled --ide")
	command.Flags().SetNormalizeFunc(func(_ *pflag.FlagSet, name string) pflag.NormalizedName {
		if name == "ide" {
			return "runtime"
		}
		return pflag.NormalizedName(name)
	})
	_ = command.RegisterFlagCompletionFunc("runtime", cobra.FixedCompletions(runtimeNames(), cobra.ShellCompDirectiveNoFileComp))
}
