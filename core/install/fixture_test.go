package install

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/json"
	"flag"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"
)

// testdata/v1 holds what the first release left on disk. Every later one must
// work from it, so it is never written again: a new format gets a new folder.
var newFixtures = flag.String("write-fixtures", "", "write this version's fixtures to `folder`")

func fixtureOriginals() map[string]string {
	files := usersFiles()
	files[codexConfig] = "model = 'x'\n\n[features]\ncodex_hooks = false # off\n"
	files[".codex/AGENTS.md"] = "Be brief."
	return files
}

// A fixture maps each file's path to its content. $TOP stands for the folder
// that holds the home and ao's state.
type fixture map[string]string

// retarget replaces a path in a file, and in the files that it holds as base64.
func retarget(content, from, to string) string {
	content = regexp.MustCompile(`"(data|before|after)": ?"[^"]*"`).ReplaceAllStringFunc(content, func(member string) string {
		parts := strings.Split(member, `"`)
		held, err := base64.StdEncoding.DecodeString(parts[3])
		if err == nil {
			parts[3] = base64.StdEncoding.EncodeToString([]byte(retarget(string(held), from, to)))
		}
		return strings.Join(parts, `"`)
	})
	return strings.ReplaceAll(content, from, to)
}

func (w *world) saveFixture(file string) {
	top, files := filepath.Dir(w.home), fixture{}
	w.must(fs.WalkDir(os.DirFS(top), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || name == "ao" {
			return err
		}
		data, err := os.ReadFile(filepath.Join(top, name))
		files[name] = retarget(string(data), top, "$TOP")
		return err
	}))
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetIndent("", "\t")
	encoder.SetEscapeHTML(false)
	w.must(encoder.Encode(files))
	w.must(os.MkdirAll(filepath.Dir(file), 0o755))
	w.must(os.WriteFile(file, text.Bytes(), 0o644))
}

// fromFixture also returns the home as it was before ao came.
func fromFixture(t *testing.T, file string) (w *world, original map[string]string) {
	w = newWorld(t, "", fixtureOriginals())
	original = w.tree()
	data, err := os.ReadFile(file)
	w.must(err)
	var files fixture
	w.must(json.Unmarshal(data, &files))
	for name, content := range files {
		w.write(filepath.Join("..", name), retarget(content, "$TOP", filepath.Dir(w.home)))
	}
	if w.read(settings) == fixtureOriginals()[settings] {
		t.Fatalf("%s holds no install", file)
	}
	return w, original
}

func TestWriteFixtures(t *testing.T) {
	if *newFixtures == "" {
		t.Skip("needs -write-fixtures")
	}
	for _, name := range []string{"installed.json", "interrupted.json"} {
		w := newWorld(t, "0.115.0", fixtureOriginals())
		w.Now = func() time.Time { return time.Unix(1e9, 0) }
		if name == "installed.json" {
			w.apply(append(w.both(minimal), w.request(claudeCode, minimal, in("local")))...)
		} else { // killed with some files replaced and others staged
			for n := 0; w.read(codexConfig) == fixtureOriginals()[codexConfig]; n++ {
				w.must(w.Settle(context.Background()))
				w.killedAt(n, w.both(minimal))
			}
		}
		w.saveFixture(filepath.Join(*newFixtures, name))
	}
}

func TestEarlierVersionsFilesStillServe(t *testing.T) {
	versions, _ := filepath.Glob("testdata/v*")
	if len(versions) == 0 {
		t.Fatal("no fixtures")
	}
	for _, dir := range versions {
		t.Run(dir+"/removal", func(t *testing.T) {
			w, original := fromFixture(t, dir+"/installed.json")
			w.apply(w.both(remove, func(r *Request) { r.Everywhere, r.Project = true, w.home })...)
			w.wantTree("after removal", original)
		})
		t.Run(dir+"/undoing", func(t *testing.T) {
			w, original := fromFixture(t, dir+"/interrupted.json")
			w.must(w.Settle(context.Background()))
			w.wantTree("after undoing", original)
			w.wantNoLeftovers()
		})
		t.Run(dir+"/restoring", func(t *testing.T) {
			w, _ := fromFixture(t, dir+"/installed.json")
			backups, err := w.Backups()
			w.must(err)
			for _, backup := range backups {
				_, err := w.Restore(context.Background(), backup.ID)
				w.must(err)
			}
			for name, want := range fixtureOriginals() {
				if got := w.read(name); got != want {
					t.Errorf("%s is %q", name, got)
				}
			}
		})
	}
}
