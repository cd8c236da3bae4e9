package install

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/ao/ao/contract"
	"github.com/ao/ao/core/edit"
)

// document is a file as the plan has left it so far. Its first error sticks
// and turns further edits into no-ops, so that callers check once.
type document struct {
	// name is the path as the adapter gave it; path has its links resolved.
	name, path string
	format     contract.Format
	// disk and data are nil while the file does not exist.
	disk, data []byte
	tree       map[string]any
	purposes   []string
	err        error
}

func (d *document) editor() edit.Format {
	switch d.format {
	case contract.TOML:
		return edit.TOML
	case contract.Markdown:
		return edit.Markdown
	default:
		return edit.JSON
	}
}

func (d *document) fail(err error) {
	var syntax *edit.SyntaxError
	if errors.As(err, &syntax) {
		d.err = fmt.Errorf("%s:%d:%d: %s; the file was left alone: mend it and try again", d.name, syntax.Line, syntax.Column, syntax.Reason)
	} else if err != nil {
		d.err = fmt.Errorf("%s: %w; the file was left alone", d.name, err)
	}
}

// get returns the decoded value at path, or nil.
func (d *document) get(path ...string) any {
	if d.err != nil || d.data == nil {
		return nil
	}
	if d.format == contract.Text { // git may have changed the line ends
		return strings.ReplaceAll(string(d.data), "\r\n", "\n")
	}
	if d.tree == nil {
		var err error
		d.tree, err = d.editor().Decode(d.data)
		d.fail(err)
	}
	return descend(d.tree, path)
}

func descend(value any, path []string) any {
	for _, key := range path {
		switch container := value.(type) {
		case map[string]any:
			value = container[key]
		case []any:
			i, err := strconv.Atoi(key)
			if err != nil || i >= len(container) {
				return nil
			}
			value = container[i]
		default:
			return nil
		}
	}
	return value
}

// holding returns a copy of d with other content, to look into or to try edits on.
func (d *document) holding(data []byte) *document {
	return &document{name: d.name, path: d.path, format: d.format, disk: data, data: data}
}

func (d *document) update(purpose string, change func() ([]byte, error)) {
	if d.err != nil {
		return
	}
	data, err := change()
	if d.fail(err); err != nil || bytes.Equal(data, d.data) {
		return
	}
	d.data, d.tree = append([]byte{}, data...), nil
	if purpose != "" && !slices.Contains(d.purposes, purpose) {
		d.purposes = append(d.purposes, purpose)
	}
}

func (d *document) set(purpose string, path []string, value json.RawMessage) {
	d.update(purpose, func() ([]byte, error) {
		if d.format != contract.Text {
			return d.editor().Set(d.data, path, value)
		}
		var text string
		err := json.Unmarshal(value, &text)
		return []byte(text), err
	})
}

func (d *document) add(purpose string, path []string, value json.RawMessage) {
	d.update(purpose, func() ([]byte, error) { return d.editor().Append(d.data, path, value) })
}

func (d *document) remove(purpose string, path []string, original []byte) {
	d.update(purpose, func() ([]byte, error) {
		if d.format == contract.Text {
			return nil, nil
		}
		return d.editor().Remove(d.data, path, original)
	})
}

// revert gives path an earlier value, or none, in the original's spelling where that is the same value.
func (d *document) revert(purpose string, path []string, earlier json.RawMessage, original []byte) {
	switch {
	case earlier == nil:
		d.remove(purpose, path, original)
	case !equal(d.holding(original).get(path...), earlier):
		d.set(purpose, path, earlier)
	case d.format == contract.Text:
		d.update(purpose, func() ([]byte, error) { return original, nil })
	default:
		d.restore(purpose, path, original)
	}
}

func (d *document) restore(purpose string, path []string, original []byte) {
	d.update(purpose, func() ([]byte, error) { return d.editor().Restore(d.data, path, original) })
}

// vacant reports whether nothing is left in the file, not even a comment.
func (d *document) vacant() bool {
	rest := strings.Join(strings.Fields(string(d.data)), "")
	return rest == "" || rest == "{}" && d.editor() == edit.JSON
}

func decode(value json.RawMessage) (decoded any) {
	decoder := json.NewDecoder(bytes.NewReader(value))
	decoder.UseNumber()
	_ = decoder.Decode(&decoded) // no value decodes to nil
	return decoded
}

// encode returns nil for nil.
func encode(value any) json.RawMessage {
	if value == nil {
		return nil
	}
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // it came from a decoder
	return bytes.TrimSpace(out.Bytes())
}

func equal(decoded any, value json.RawMessage) bool { return reflect.DeepEqual(decoded, decode(value)) }
