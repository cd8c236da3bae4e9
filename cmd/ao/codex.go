package main

import "github.com/spf13/cobra"

func (a *app) codexCommands() []*cobra.Command { return nil }
