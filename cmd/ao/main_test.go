package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"ao": main})
}

// Each script starts in $WORK with an empty $HOME at $WORK/home. Its PATH holds
// $WORK/bin, ao and the system's tools, so that no real client is found.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script",
		Setup: func(env *testscript.Env) error {
			home := filepath.Join(env.WorkDir, "home")
			aoDir := filepath.SplitList(env.Getenv("PATH"))[0]
			env.Setenv("HOME", home)
			env.Setenv("PATH", filepath.Join(env.WorkDir, "bin")+":"+aoDir+":/usr/bin:/bin")
			return os.MkdirAll(home, 0o755)
		},
	})
}
