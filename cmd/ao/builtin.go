package main

import "github.com/ao/ao/core/dispatch"

// builtinHandlers are ao's own behaviours. They run after the user's hooks.
func (a *app) builtinHandlers() []dispatch.Handler { return nil }
