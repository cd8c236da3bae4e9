package machine

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ao/ao/internal/project"
)

// ownNames are the patterns of all that ao keeps in its folders.
const ownNames = "config.toml hooks.toml namespaces.json* memory.db* hooks.log* namespaces.lock session-end-heavy.lock " +
	"memory-sessions open-errors uncaptured unsaved-lessons notebooks shown " +
	"backups atomicmemory code-index codex-sessions disabled install notices sessions trust"

func (e Env) ownDirs() []string {
	dirs := []string{e.ConfigDir(), e.DataDir(), e.StateDir()}
	slices.Sort(dirs)
	return slices.Compact(dirs)
}

// OwnFiles lists what [Env.Purge] deletes. It goes by name, since the user may
// keep scripts beside hooks.toml, or anything at all in AO_HOME.
func (e Env) OwnFiles() ([]string, error) {
	var files []string
	for _, dir := range e.ownDirs() {
		if project.Holds(dir, e.Home()) {
			return nil, fmt.Errorf("%s holds your home folder, so ao cannot tell its files from yours: delete them by hand", dir)
		}
		entries, err := os.ReadDir(dir)
		if err != nil && !errors.Is(err, os.ErrNotExist) {
			return nil, err
		}
		for _, entry := range entries {
			if slices.ContainsFunc(strings.Fields(ownNames), func(pattern string) bool {
				matched, _ := filepath.Match(pattern, entry.Name()) // the patterns are valid
				return matched
			}) {
				files = append(files, filepath.Join(dir, entry.Name()))
			}
		}
	}
	return files, nil
}

// Purge deletes ao's own files, then the folders in the home that this leaves empty.
func (e Env) Purge() error {
	files, err := e.OwnFiles()
	for _, file := range files {
		err = errors.Join(err, os.RemoveAll(file))
	}
	for _, dir := range e.ownDirs() {
		for removeIfEmpty(dir) && strings.HasPrefix(filepath.Dir(dir), e.Home()+string(filepath.Separator)) {
			dir = filepath.Dir(dir)
		}
	}
	return err
}

func removeIfEmpty(dir string) bool {
	info, err := os.Lstat(dir)
	return err == nil && info.IsDir() && os.Remove(dir) == nil
}
