package diagnose

import (
	"slices"
	"strings"
)

// recognise reads a line in one of the forms that compilers, linters, test
// runners and interpreters give to errors. sure is false for a form that
// harmless output also has.
func recognise(line string, rest []string) (cause Cause, sure bool) {
	text := strings.TrimSpace(trimAnyPrefix(line, "E  ", "Caused by: ", "Uncaught "))
	file, message, column := locate(strings.TrimPrefix(text, "[ERROR] "))
	first, _, _ := strings.Cut(text, " ")
	switch {
	case isTestLog(line) || strings.Contains(text, "_test.go:") && !column:
		return Cause{}, false
	case file != "" && isException(message) && !strings.Contains(message, " "): // pytest's last line of a trace
		return Cause{}, false
	case file != "":
		sure = column || hasPrefix(message, "error", "fatal error", "undefined reference")
		cause.File, cause.message = file, message
	case strings.HasPrefix(line, "FAILED ") && strings.Contains(line, " - "):
		cause.Test, cause.message, _ = strings.Cut(line, " - ")
		cause.Test, sure = cause.Test[strings.LastIndexAny(cause.Test, ": ")+1:], true
	case strings.HasPrefix(text, "Exception in thread "):
		cause.message, sure = text[strings.LastIndex(text, `" `)+1:], true
	case strings.HasPrefix(text, "thread '") && strings.Contains(text, " panicked at ") && len(rest) > 0:
		cause.Test, _, _ = strings.Cut(text[len("thread '"):], "'")
		cause.message, sure, line, rest = rest[0], true, line+" "+rest[0], rest[1:]
	case isPosition(first) && strings.HasPrefix(strings.TrimSpace(text[len(first):]), "error"): // ESLint
		cause.message, sure = text[len(first):], true
	case strings.HasPrefix(text, "^") && strings.Contains(text, " SC"): // ShellCheck
		cause.message, sure = strings.TrimLeft(text, "^- "), true
	case isRuleCode(first) && len(rest) > 0 && strings.HasPrefix(rest[0], "--> "): // Ruff
		cause.message, sure = text, true
	case strings.Contains(text, ": undefined reference to"):
		_, symbol, _ := strings.Cut(text, ": undefined reference to")
		cause.message, sure = "undefined reference to"+symbol, true
	case isException(text) || isLabel(first) || isLoggedError(text) || isShellError(text) || hasPrefix(text, "npm ERR! ", "npm error ", "fatal error: ", "expect(") ||
		strings.HasPrefix(line, "E  ") && strings.HasPrefix(text, "assert ") ||
		containsAny(text, "command not found", ": not found", "No rule to make target", ": error: ", "Assertion `"):
		cause.message, sure = text, true
	default:
		return Cause{}, false
	}
	cause.Line = line
	if frame := crashSite(cause.message, rest); frame != "" {
		cause.Line, cause.message = line+" in "+frame, cause.message+" in "+frame
	}
	if cause = complete(cause, rest); telling(cause.message) == 0 && cause.Test == "" && !isAssertion(cause.message) && file == "" && !isException(text) {
		return Cause{}, false
	}
	return cause, sure
}

// crashSite returns the function in which a program crashed, for the messages
// that every such crash shares.
func crashSite(message string, rest []string) string {
	if !containsAny(message, "runtime error: ") && !strings.HasSuffix(message, "Exception") {
		return ""
	}
	for _, line := range rest[:min(len(rest), 40)] {
		name := strings.TrimPrefix(line, "at ")
		name = name[:max(0, strings.LastIndexByte(name, '('))]
		if strings.Contains(name, ".") && !strings.Contains(name, " ") && !hasPrefix(name, "runtime", "testing.", "java.", "jdk.") {
			return name[strings.LastIndexByte(name, '/')+1:]
		}
	}
	return ""
}

// complete adds the following lines without which two errors would read the same.
func complete(cause Cause, rest []string) Cause {
	open := strings.HasSuffix(cause.message, ":")
	asserts, mismatch := isAssertion(cause.message), containsAny(cause.message, "mismatched types", "cannot find symbol")
	added := 0
	for _, line := range rest[:min(len(rest), 8)] {
		if location, ok := strings.CutPrefix(line, "--> "); ok && cause.File == "" {
			cause.File, _, _ = strings.Cut(location, ":")
			continue
		}
		if line == "" || added == 2 {
			continue
		}
		detail := strings.TrimLeft(trimAnyPrefix(line, "[ERROR]", "E  "), "|^-~ \t")
		compares := hasPrefix(strings.ToLower(detail), "expected", "received", "actual", "left:", "right:", "got:", "want:", "symbol:") || strings.Contains(detail, " !== ")
		if (asserts || mismatch) && compares || open && !isNoise(line) && !saysFailed(line) {
			cause.Line, cause.message, open = cause.Line+" "+detail, cause.message+" "+detail, false
			added++
		} else if saysFailed(line) || isException(line) || hasPrefix(line, "error", "at ") {
			break
		}
	}
	return cause
}

// locate splits "file:line[:column]: message" and its relatives.
func locate(line string) (file, message string, column bool) {
	line = trimAnyPrefix(line, "vet: ", "e: ")
	place, message, ok := strings.Cut(line, " ")
	end := strings.IndexAny(place[min(2, len(place)):], ":(") + min(2, len(place)) // past a drive letter
	if !ok || end < 2 || !strings.Contains(place[:end], ".") || !hasExtension(place[:end]) {
		return "", "", false
	}
	numbers := strings.FieldsFunc(place[end:], func(r rune) bool { return strings.ContainsRune(":,()[]", r) })
	if len(numbers) == 0 || slices.ContainsFunc(numbers, func(n string) bool { return !isNumber(n) }) {
		return "", "", false
	}
	message = strings.TrimSpace(strings.TrimPrefix(message, "- "))
	if message == "" || strings.HasPrefix(message, "in ") || strings.HasPrefix(message, "+0x") {
		return "", "", false
	}
	return place[:end], message, len(numbers) > 1
}

// isTestLog recognises what a Go test logs, whether it passes or not.
func isTestLog(line string) bool {
	if !strings.Contains(line, "_test.go:") {
		return false
	}
	place, _, _ := strings.Cut(line, " ")
	return strings.Count(place, ":") == 2 && strings.Contains(place, "_test.go:")
}

// isGoLog recognises a line that a Go test or its helper logs: a bare file name and no column.
func isGoLog(line string) bool {
	file, _, column := locate(line)
	return !column && strings.HasSuffix(file, ".go") && !strings.ContainsAny(file, `/\`)
}

// testifyTest returns the test that testify names below the error on a line.
func testifyTest(lines []string, at int) string {
	if !hasPrefix(lines[at], "Error:  ") {
		return ""
	}
	for _, line := range lines[at+1 : min(len(lines), at+40)] {
		if name, ok := strings.CutPrefix(line, "Test:  "); ok {
			return strings.TrimSpace(name)
		} else if hasPrefix(line, "Error:", "=== ", "--- FAIL") {
			break
		}
	}
	return ""
}

// failedTest returns the name in the heading of a failed test.
func failedTest(line string) (string, bool) {
	name := trimAnyPrefix(line, "--- FAIL: ", "● ", "✖ ", "not ok ")
	if strings.HasPrefix(line, "___") && strings.HasSuffix(line, "___") && !strings.Contains(line, "ERROR") {
		name = strings.Trim(line, "_ ")
	} else if hasPrefix(line, "FAIL: test", "ERROR: test") && strings.HasSuffix(line, ")") {
		_, name, _ = strings.Cut(line, " ")
	}
	if name == line || name == "" || strings.HasPrefix(line, "✖") && saysFailed(line) {
		return "", false
	}
	name, _, _ = strings.Cut(strings.TrimLeft(name, "0123456789 -"), " (")
	return name, true
}

// goTestCause finds what a failed Go test said: below its heading or, with -v, above.
func goTestCause(test string, lines []string, heading int) (Cause, bool) {
	start := heading
	if heading+1 == len(lines) || !isGoLog(lines[heading+1]) && !isTestLog(lines[heading+1]) {
		start--
		for start >= 0 && !hasPrefix(lines[start], "=== ", "--- ") {
			start--
		}
		if start >= 0 && !strings.HasSuffix(lines[start], " "+test) {
			return Cause{}, false
		}
	}
	var cause Cause
	for i := start + 1; i < len(lines) && !hasPrefix(lines[i], "=== ", "--- ", "FAIL"); i++ {
		file, message, _ := locate(lines[i])
		own, wrong := isTestLog(lines[i]), soundsWrong(message) || isAssertion(message)
		// A helper logs what the program printed, so its line must sound wrong. Only the test's own complaint outranks it.
		helperBlamed := cause.message != "" && !strings.HasSuffix(cause.File, "_test.go")
		counts := own && (wrong || !helperBlamed) || wrong && isGoLog(lines[i])
		if file == "" || !counts {
			continue
		}
		cause = complete(Cause{Line: test + " at " + lines[i], File: file, message: message, Test: test}, lines[i+1:])
		if own && wrong {
			break
		}
	}
	return cause, cause.message != ""
}

// isException recognises "KeyError: 'x'", "java.io.IOException" and "Error [ERR_X]: …".
func isException(text string) bool {
	end := strings.IndexAny(text+":", ": ")
	name, rest := text[:end], text[end:]
	return (strings.HasSuffix(name, "Error") || strings.HasSuffix(name, "Exception")) && !strings.ContainsAny(name, `("'=`) &&
		(rest == "" || hasPrefix(rest, ":", " ["))
}

func isLabel(word string) bool {
	return oneOf(word, "ERROR FATAL [ERROR] [error] [FATAL] panic:") || oneOf(strings.ToLower(word), "error: fatal: fail: failed:") || hasPrefix(word, "error[")
}

// isLoggedError recognises a log's line that starts with the time and a level of error.
func isLoggedError(text string) bool {
	text = strings.TrimPrefix(text[:min(len(text), 50)], "[")
	return text != "" && isTime(text) && containsAny(text, " ERROR", " FATAL", "[ERROR]")
}

// isShellError recognises "run.sh: line 3: …", which a shell prints only for a fault.
func isShellError(text string) bool {
	script, rest, _ := strings.Cut(text, ": line ")
	number, _, _ := strings.Cut(rest, ": ")
	return strings.HasSuffix(script, "sh") && isNumber(number) && !strings.Contains(rest, "warning")
}

func isPosition(word string) bool {
	line, column, _ := strings.Cut(word, ":")
	return isNumber(line) && isNumber(column)
}

func isRuleCode(word string) bool {
	digits := strings.TrimLeft(word, "ABCDEFGHIJKLMNOPQRSTUVWXYZ")
	return digits != word && isNumber(digits)
}

func isAssertion(message string) bool {
	return containsAny(strings.ToLower(message), "assert", "expect", "want", "not equal", "should be")
}

func trimAnyPrefix(text string, prefixes ...string) string {
	for _, prefix := range prefixes {
		if rest, ok := strings.CutPrefix(text, prefix); ok {
			return rest
		}
	}
	return text
}
