package store

import "context"

// guard has nothing to do here: a file that another process has open cannot be set aside.
func guard(context.Context, string, bool) (release func(), err error) { return func() {}, nil }
