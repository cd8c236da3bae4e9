package diagnose

import (
	"strings"
	"time"
	"unicode"
)

// identify digests a message without what changes from one sighting to the
// next. A message too bare to stand for one error is joined by the name of its
// test, or else by its command.
func (c Command) identify(cause Cause) string {
	message := normalise(cause.message)
	switch words := telling(message); {
	case cause.Test != "" && words < 4:
		return digest(message, cause.Test)
	case words == 0 && cause.File == "" && !strings.ContainsAny(message, "0123456789'\""):
		var programs []string
		for _, call := range c.Targets() {
			programs = append(programs, strings.Join(call.Check(func(s string) string { return s }).Words, " "))
		}
		return digest(append(programs, message)...)
	}
	return digest(message)
}

// normalise takes out paths, line numbers, times, addresses and hashes. Names
// and values stay, as does the last part of a path that the message is about.
func normalise(message string) string {
	// Each shell has its own words for this, and agents use different shells.
	if before, after, ok := strings.Cut(strings.Replace(message, ": not found", ": command not found", 1), "command not found"); ok {
		if name := strings.Fields(strings.ReplaceAll(before+after, ":", " ")); len(name) > 0 {
			return "command not found " + name[len(name)-1]
		}
	}
	aboutFile := containsAny(strings.ToLower(message), "no such", "not found", "find", "open", "read", "load", "denied", "missing", "exist", "resolve", "enoent", "no rule")
	fields := strings.FieldsFunc(strings.TrimPrefix(strings.TrimSpace(message), "AssertionError: "), func(r rune) bool {
		return unicode.IsSpace(r) || strings.ContainsRune(",;()[]{}", r)
	})
	var words []string
	previous := ""
	for _, field := range fields {
		key, value := "", strings.TrimRight(field, ":.")
		if i := strings.IndexByte(value, '='); i > 0 && i < len(value)-1 && !strings.Contains(value[:i], "/") {
			key, value, previous = value[:i+1], value[i+1:], value[:i]
		}
		bare := strings.Trim(value, "\"'`‘’“”<>")
		if stable := stabilise(bare, strings.ToLower(previous), aboutFile); stable != "" {
			words = append(words, key+strings.Replace(value, bare, stable, 1))
		} else if bare == "" && value != "" {
			words = append(words, value)
		}
		previous = bare
	}
	return strings.NewReplacer("‘", "'", "’", "'", "`", "'").Replace(strings.Join(words, " "))
}

// stabilise returns the part of a word that is the same next time.
func stabilise(word, previous string, aboutFile bool) string {
	if word == "" || isNumber(word) && oneOf(previous, "line column col pid process goroutine thread offset position attempt seed") {
		return ""
	}
	if scheme, rest, ok := strings.Cut(word, "://"); ok && scheme != "file" {
		host, _, _ := strings.Cut(rest, "/")
		return stabilise(host, "", false)
	}
	place := word
	for range 2 {
		if i := strings.LastIndexByte(place, ':'); i > 0 && isNumber(place[i+1:]) {
			place = place[:i]
		}
	}
	switch {
	case isPath(place):
		if !aboutFile || place != word {
			return ""
		}
		return stabiliseParts(place[strings.LastIndexAny(place, `/\`)+1:])
	case isTime(word):
		return ""
	case len(word)-len(place) == len(":32768") && word[len(place)+1:] >= "32768": // a port that the system chose
		return place
	}
	return stabiliseParts(word)
}

// stabiliseParts blanks hashes, addresses and long serial numbers within a word.
func stabiliseParts(word string) string {
	if len(word) == 36 && strings.Count(word, "-") == 4 && isHex(strings.ReplaceAll(word, "-", "")) {
		return "#"
	}
	for _, part := range strings.FieldsFunc(word, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		address := strings.HasPrefix(part, "0x") && len(part) > 6
		hash := len(part) >= 7 && isHex(part) && strings.ContainsAny(part, "0123456789") && (!isNumber(part) || len(part) >= 10)
		if address || hash {
			word = strings.Replace(word, part, "#", 1)
		}
	}
	return word
}

func isHex(word string) bool { return strings.Trim(word, "0123456789abcdefABCDEF") == "" }

// isPath tells a file from a name with slashes or dots, such as a package or a method.
func isPath(word string) bool {
	return len(word) > 1 && (isAbsolute(word) || hasPrefix(word, "./", "../", `.\`) || hasExtension(word))
}

func hasExtension(word string) bool {
	dot := strings.LastIndexByte(word, '.')
	return dot > 0 && oneOf(word[dot+1:], "go mod py pyi js jsx mjs cjs ts tsx vue svelte rs java kt kts scala c h cc cpp cxx hpp m o cs swift rb php "+
		"ex exs erl hs ml lua pl dart zig sh bash zsh sql proto tf css scss html json yaml yml toml xml ini cfg conf md txt txtar lock csv")
}

// isTime recognises a duration, a date or a time of day.
func isTime(word string) bool {
	if !isDigit(word[0]) || isNumber(word) {
		return false
	}
	if _, err := time.ParseDuration(word); err == nil {
		return true
	}
	shape := strings.Map(func(r rune) rune {
		if unicode.IsDigit(r) {
			return '0'
		}
		return r
	}, word)
	return hasPrefix(shape, "0000-00-00", "0000/00/00", "00:00:00", "0:00:00")
}

// telling counts the words of a message that any failure would not have.
func telling(message string) (n int) {
	const common = "error errors err fail failed failure failures failing fatal exit exited status code command process test tests check checks build " +
		"run running script task step job done finished completed with the and for was were has not see above below details output some one more " +
		"got want wanted expected expect received actual assert assertion assertionerror equal true false nil null none left right tobe toequal"
	for word := range strings.FieldsFuncSeq(strings.ToLower(message), func(r rune) bool { return !unicode.IsLetter(r) }) {
		if len(word) > 2 && !oneOf(word, common) {
			n++
		}
	}
	return n
}
