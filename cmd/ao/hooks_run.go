package main

import "github.com/spf13/cobra"

func (a *app) hooksRunCommands() []*cobra.Command { return nil }
