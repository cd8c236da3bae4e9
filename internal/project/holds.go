package project

import (
	"fmt"
	"path/filepath"

	"github.com/ao/ao/internal/atomicfile"
)

// Within follows the symbolic links to path, which need not exist, and refuses
// one that leaves root: a cloned repository must not choose what ao reads or writes.
func Within(root, path string) (string, error) {
	target, err := atomicfile.Resolve(path)
	if err != nil {
		return "", err
	}
	if below, err := filepath.Rel(Resolve(root), target); err != nil || !filepath.IsLocal(below) {
		return "", fmt.Errorf("%s: a symbolic link leads out of the project: put the real thing in its place", path)
	}
	return target, nil
}
