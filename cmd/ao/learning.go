package main

import "github.com/spf13/cobra"

func (a *app) learningCommands() []*cobra.Command { return nil }
