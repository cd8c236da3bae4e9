package contract

import "path/filepath"

// Host is the user's machine as an adapter may see it.
type Host struct {
	// Home is the user's home folder.
	Home string
	// OS is a value of GOOS.
	OS     string
	Getenv func(string) string
}

// Dir returns the folder named by an environment variable, or else the given
// path under the home folder.
func (h Host) Dir(variable string, underHome ...string) string {
	if dir := h.Getenv(variable); dir != "" {
		if abs, err := filepath.Abs(dir); err == nil {
			return abs
		}
	}
	return filepath.Join(h.Home, filepath.Join(underHome...))
}
