package machine

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestFolders(t *testing.T) {
	for _, test := range []struct{ system, vars, want string }{
		{"linux", "HOME=/h", "/h/.config/ao /h/.local/share/ao /h/.local/state/ao"},
		{"linux", "HOME=/h XDG_DATA_HOME=/d XDG_CONFIG_HOME=relative", "/h/.config/ao /d/ao /h/.local/state/ao"},
		{"linux", "HOME=/h XDG_DATA_HOME=/d AO_HOME=/old AO_HOME=own", "/w/own /w/own /w/own"},
		{"windows", "UserProfile=/u AppData=/roaming LOCALAPPDATA=/local HOME=/h", "/roaming/ao /local/ao /local/ao"},
		{"windows", "USERPROFILE=/u", "/u/.config/ao /u/.local/share/ao /u/.local/state/ao"},
	} {
		env := Env{Vars: strings.Fields(test.vars), OS: test.system, Dir: "/w"}
		if got := filepath.ToSlash(env.ConfigDir() + " " + env.DataDir() + " " + env.StateDir()); got != test.want {
			t.Errorf("%s: %s", test.vars, got)
		}
	}
	if (Env{}).Check() == nil {
		t.Error("no home is no error")
	}
}

func TestPurgeLeavesWhatIsNotAOs(t *testing.T) {
	home := t.TempDir()
	env := Env{Vars: []string{"HOME=" + home}}
	for _, file := range []string{".config/ao/hooks.toml", ".config/ao/guard.sh", ".local/share/ao/memory.db-wal", ".local/state/ao/backups/x"} {
		if err := os.MkdirAll(filepath.Dir(filepath.Join(home, file)), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(filepath.Join(home, file), nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if err := env.With(HomeVariable, home).Purge(); err == nil {
		t.Error("purged an AO_HOME that is the home folder")
	}
	if err := env.Purge(); err != nil {
		t.Fatal(err)
	}
	if left, _ := filepath.Glob(filepath.Join(home, "*", "*", "*")); len(left) != 1 || filepath.Base(left[0]) != "guard.sh" {
		t.Errorf("left: %v", left)
	}
	if _, err := os.Stat(filepath.Join(home, ".local")); err == nil {
		t.Error("empty folders stay")
	}
}
