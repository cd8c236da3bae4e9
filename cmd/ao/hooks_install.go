package main

import "github.com/spf13/cobra"

func (a *app) hooksInstallCommands() []*cobra.Command { return nil }
