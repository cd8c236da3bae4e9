package install

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/ao/ao/contract"
)

// recordVersion is the format of record.json and journal.json.
const recordVersion = 1

// record is what ao owns. It makes removal exact and tells the user's edits
// from ao's own entries, but nothing depends on its being there.
type record struct {
	Version  int           `json:"version"`
	Installs []*registered `json:"installs"`
	// Originals are keyed by path, with links resolved.
	Originals map[string]original `json:"originals"`
	// Dirs are the folders that ao created.
	Dirs []string `json:"dirs,omitempty"`
}

// original is a file from before ao came.
type original struct {
	// Data is null if ao created the file.
	Data []byte `json:"data"`
}

// registered is the install of one runtime in one scope.
type registered struct {
	Runtime string         `json:"runtime"`
	Scope   contract.Scope `json:"scope"`
	Project string         `json:"project,omitempty"`
	// ClientDir tells installs for two homes of one client apart.
	ClientDir     string           `json:"client_dir,omitempty"`
	ClientVersion contract.Version `json:"client_version,omitempty"`
	Executable    string           `json:"executable,omitempty"`
	Home          string           `json:"home,omitempty"`
	Minimal       bool             `json:"minimal,omitempty"`
	Entries       []owned          `json:"entries"`
	// Files are those whose originals this install needs.
	Files []string `json:"files"`
	// Variables, such as CODEX_HOME, are those that placed the client's folder.
	Variables map[string]string `json:"variables,omitempty"`

	// visited is set once a request of this run has been about the install.
	visited bool
}

// owned is an entry as ao wrote it.
type owned struct {
	contract.Entry
	// Earlier is the user's value that the entry replaced or found in place.
	Earlier json.RawMessage `json:"earlier,omitempty"`
}

func (e *Engine) recordPath() string { return filepath.Join(e.dir(), "record.json") }

// loadRecord also returns the file's bytes. A damaged record counts as none,
// since entries are recognized without it.
func (e *Engine) loadRecord() (*record, []byte, error) {
	data, err := os.ReadFile(e.recordPath())
	if err != nil && !os.IsNotExist(err) {
		return nil, nil, err
	}
	loaded := &record{}
	damaged := json.Unmarshal(data, loaded) != nil || slices.Contains(loaded.Installs, nil)
	if loaded.Version > recordVersion {
		return nil, nil, fmt.Errorf("%s was written by a newer ao: upgrade ao", e.recordPath())
	}
	if damaged || loaded.Originals == nil {
		loaded = &record{Originals: map[string]original{}}
	}
	loaded.Version = recordVersion
	return loaded, data, nil
}

// bytes returns nil for a record of nothing.
func (r *record) bytes() []byte {
	if len(r.Installs) == 0 {
		return nil
	}
	data, _ := json.MarshalIndent(r, "", "  ") // plain data
	return append(data, '\n')
}

// find returns the install that key describes, adding key if there is none.
func (r *record) find(key registered) *registered {
	for _, install := range r.Installs {
		if install.Runtime == key.Runtime && install.Scope == key.Scope && install.Project == key.Project && install.ClientDir == key.ClientDir {
			return install
		}
	}
	r.Installs = append(r.Installs, &key)
	return &key
}

// sharer returns another install's record of the same entry, such as a rules
// block in an AGENTS.md that two clients read.
func (r *record) sharer(self *registered, entry contract.Entry) *owned {
	for _, install := range r.Installs {
		if found := install.entry(entry); found != nil && install != self {
			return found
		}
	}
	return nil
}

func (i *registered) entry(entry contract.Entry) *owned {
	for n := range i.Entries {
		if samePlace(i.Entries[n].Entry, entry) {
			return &i.Entries[n]
		}
	}
	return nil
}

func (i *registered) parts() []contract.Part {
	parts := []contract.Part{}
	for _, entry := range i.Entries {
		if !slices.Contains(parts, entry.Part) {
			parts = append(parts, entry.Part)
		}
	}
	return parts
}

func samePlace(a, b contract.Entry) bool {
	switch {
	case a.Kind != b.Kind || !slices.Equal(a.Path, b.Path):
		return false
	case a.Kind == contract.KindElement && !equal(decode(a.Value), b.Value):
		return false
	case a.Kind == contract.KindHook && !slices.Equal(a.Events, b.Events):
		return false
	}
	return sameFile(a.File, b.File)
}

// clientVariables returns the variables by which an adapter finds its client's folder.
func clientVariables(adapter contract.Installer, host contract.Host) map[string]string {
	variables, watched := map[string]string{}, host
	watched.Getenv = func(name string) string {
		if variables[name] = host.Getenv(name); variables[name] != "" {
			variables[name] = host.Dir(name)
		}
		return variables[name]
	}
	adapter.Client(watched)
	return variables
}

// host returns current with the client's folder where it was at the install.
func (i *registered) host(current contract.Host) contract.Host {
	getenv := current.Getenv
	current.Getenv = func(name string) string {
		if value, known := i.Variables[name]; known {
			return value
		}
		return getenv(name)
	}
	return current
}
