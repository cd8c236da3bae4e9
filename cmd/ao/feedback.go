package main

import "github.com/spf13/cobra"

func (a *app) feedbackCommands() []*cobra.Command { return nil }
