package text

import "strings"

// stem reduces an English word by the algorithm of M. F. Porter, "An algorithm
// for suffix stripping" (1980). Other words are returned as they are.
func stem(word string) string {
	if len(word) < 3 || strings.ContainsFunc(word, func(r rune) bool { return r < 'a' || r > 'z' }) {
		return word
	}
	word = stripInflection(stripPlural(word))
	if base, ok := strings.CutSuffix(word, "y"); ok && hasVowel(base) {
		word = base + "i"
	}
	word = replaceSuffix(word, doubleSuffixes[:], 0)
	word = replaceSuffix(word, derivedSuffixes[:], 0)
	if !strings.HasSuffix(word, "ion") || strings.HasSuffix(word, "sion") || strings.HasSuffix(word, "tion") {
		word = replaceSuffix(word, lastSuffixes[:], 1)
	}
	if base, ok := strings.CutSuffix(word, "e"); ok {
		if m := measure(base); m > 1 || m == 1 && !endsShort(base) {
			word = base
		}
	}
	if strings.HasSuffix(word, "ll") && measure(word) > 1 {
		word = word[:len(word)-1]
	}
	return word
}

type suffix struct{ from, to string }

var doubleSuffixes = [...]suffix{
	{"ational", "ate"}, {"tional", "tion"}, {"enci", "ence"}, {"anci", "ance"}, {"izer", "ize"}, {"bli", "ble"},
	{"alli", "al"}, {"entli", "ent"}, {"eli", "e"}, {"ousli", "ous"}, {"ization", "ize"}, {"ation", "ate"},
	{"ator", "ate"}, {"alism", "al"}, {"iveness", "ive"}, {"fulness", "ful"}, {"ousness", "ous"}, {"aliti", "al"},
	{"iviti", "ive"}, {"biliti", "ble"}, {"logi", "log"},
}

var derivedSuffixes = [...]suffix{
	{"icate", "ic"}, {"ative", ""}, {"alize", "al"}, {"iciti", "ic"}, {"ical", "ic"}, {"ful", ""}, {"ness", ""},
}

var lastSuffixes = [...]suffix{
	{"al", ""}, {"ance", ""}, {"ence", ""}, {"er", ""}, {"ic", ""}, {"able", ""}, {"ible", ""}, {"ant", ""},
	{"ement", ""}, {"ment", ""}, {"ent", ""}, {"ion", ""}, {"ou", ""}, {"ism", ""}, {"ate", ""}, {"iti", ""},
	{"ous", ""}, {"ive", ""}, {"ize", ""},
}

// replaceSuffix applies the first rule that fits, if the rest of the word measures more than least.
func replaceSuffix(word string, rules []suffix, least int) string {
	last := word[len(word)-1]
	for _, rule := range rules {
		if rule.from[len(rule.from)-1] != last {
			continue
		}
		if base, ok := strings.CutSuffix(word, rule.from); ok {
			if measure(base) > least {
				return base + rule.to
			}
			break
		}
	}
	return word
}

func stripPlural(word string) string {
	switch {
	case strings.HasSuffix(word, "sses"), strings.HasSuffix(word, "ies"):
		return word[:len(word)-2]
	case strings.HasSuffix(word, "ss"):
		return word
	}
	return strings.TrimSuffix(word, "s")
}

func stripInflection(word string) string {
	if base, ok := strings.CutSuffix(word, "eed"); ok {
		if measure(base) > 0 {
			return base + "ee"
		}
		return word
	}
	base, ok := strings.CutSuffix(word, "ed")
	if !ok {
		base, ok = strings.CutSuffix(word, "ing")
	}
	if !ok || !hasVowel(base) {
		return word
	}
	last := len(base) - 1
	switch {
	case strings.HasSuffix(base, "at"), strings.HasSuffix(base, "bl"), strings.HasSuffix(base, "iz"):
		return base + "e"
	case last > 0 && base[last] == base[last-1] && !isVowel(base, last) && strings.IndexByte("lsz", base[last]) < 0:
		return base[:last]
	case measure(base) == 1 && endsShort(base):
		return base + "e"
	}
	return base
}

func isVowel(word string, i int) bool {
	switch word[i] {
	case 'a', 'e', 'i', 'o', 'u':
		return true
	case 'y':
		return i > 0 && !isVowel(word, i-1)
	}
	return false
}

func hasVowel(word string) bool {
	for i := range len(word) {
		if isVowel(word, i) {
			return true
		}
	}
	return false
}

// measure counts the times a consonant follows a vowel.
func measure(word string) int {
	count := 0
	for i := 1; i < len(word); i++ {
		if isVowel(word, i-1) && !isVowel(word, i) {
			count++
		}
	}
	return count
}

// endsShort reports whether a word ends like "hop": consonant, vowel, and a consonant other than w, x or y.
func endsShort(word string) bool {
	n := len(word)
	return n >= 3 && !isVowel(word, n-3) && isVowel(word, n-2) && !isVowel(word, n-1) && strings.IndexByte("wxy", word[n-1]) < 0
}
