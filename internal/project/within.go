package project

import (
	"fmt"
	"path/filepath"

	"github.com/ao/ao/internal/atomicfile"
)

// Holds reports whether path is dir or below it, by their names alone.
func Holds(dir, path string) bool {
	below, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(below)
}

// Within follows the symbolic links to path, which need not exist, and refuses
// one that leaves root: a cloned repository must not choose what ao reads or writes.
func Within(root, path string) (string, error) {
	target, err := atomicfile.Resolve(path)
	if err != nil {
		return "", err
	}
	if !Holds(Resolve(root), target) {
		return "", fmt.Errorf("%s: a symbolic link leads out of the project: put the real thing in its place", path)
	}
	return target, nil
}
