package main

import (
	"context"

	"github.com/spf13/cobra"
)

func isHookCall([]string) bool { return false }

func (a *app) hook(context.Context, []string) {}

func (a *app) hookCommands() []*cobra.Command { return nil }
