//go:build e2e

// Package e2e tests ao in real clients. Run it with e2e/run.
package e2e

import (
	"testing"

	"github.com/ao/ao/e2e/internal/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }
