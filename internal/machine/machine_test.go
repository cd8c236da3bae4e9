package machine

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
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
	for _, file := range []string{".config/ao/hooks.toml", ".config/ao/uv.lock", ".local/share/ao/memory.db-wal", ".local/state/ao/backups/x"} {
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
	if left, _ := filepath.Glob(filepath.Join(home, "*", "*", "*")); len(left) != 1 || filepath.Base(left[0]) != "uv.lock" {
		t.Errorf("left: %v", left)
	}
	if _, err := os.Stat(filepath.Join(home, ".local")); err == nil {
		t.Error("empty folders stay")
	}
}

func TestPurgeKnowsEveryNameInTheSource(t *testing.T) {
	joined, names := regexp.MustCompile(`Join\([\w.]*(?:Config|Data|State)Dir(?:\(\))?, "([^"]+)"`), 0
	env, source := Env{Vars: []string{"HOME=" + t.TempDir(), "AO_HOME=" + t.TempDir()}}, os.DirFS("../..")
	err := fs.WalkDir(source, ".", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		text, err := fs.ReadFile(source, path)
		for _, found := range joined.FindAllSubmatch(text, -1) {
			names++
			err = errors.Join(err, os.WriteFile(filepath.Join(env.StateDir(), string(found[1])), nil, 0o600))
		}
		return err
	})
	if err = errors.Join(err, env.Purge()); err != nil || names < 15 {
		t.Fatalf("%d names: %v", names, err)
	}
	if left, _ := os.ReadDir(env.StateDir()); len(left) > 0 {
		t.Errorf("ownNames lacks %v", left)
	}
}
