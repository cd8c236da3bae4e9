package diagnose

import (
	"encoding/hex"
	"hash/fnv"
	"slices"
	"strings"
)

// oneOf reports whether word is in a list of words separated by single spaces.
// Such lists are constants, which cost nothing when the program starts.
func oneOf(word, list string) bool {
	for from := 0; word != "" && !strings.Contains(word, " "); from++ {
		i := strings.Index(list[from:], word)
		if i < 0 {
			break
		}
		from += i
		if end := from + len(word); (from == 0 || list[from-1] == ' ') && (end == len(list) || list[end] == ' ') {
			return true
		}
	}
	return false
}

func hasPrefix(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isNumber(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }

func isAbsolute(path string) bool {
	return hasPrefix(path, "/", "~/", "file://") || len(path) > 2 && path[1] == ':' && (path[2] == '/' || path[2] == '\\')
}

func digest(parts ...string) string {
	hash := fnv.New64a()
	hash.Write([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(hash.Sum(nil))
}
