package code

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/ao/ao/internal/machine"
	"github.com/ao/ao/internal/project"
)

// What hooks ask. Neither call starts a process or waits out an ingest, and on
// any failure each has nothing to say.
const (
	hookPatience  = 20 * time.Millisecond
	hookSymbols   = 4
	hookCallers   = 3
	hookRows      = 400
	staleSample   = 1000
	maxHookedLine = 300
)

// Callers returns a few lines on what else in dir's work tree uses the code in
// a file, given by its absolute path. Functions with most callers come first.
func Callers(ctx context.Context, env machine.Env, dir, file string) []string {
	if languageOf(file).family == "" {
		return nil
	}
	x, err := openReader(ctx, env, dir, hookPatience)
	if err != nil {
		return nil
	}
	defer x.Close()
	name, err := filepath.Rel(x.root, project.Resolve(file))
	if err != nil {
		return nil
	}
	type usage struct {
		symbol, callers string
		count           int
	}
	// In Go, where most references resolve, the rest are too often wrong to offer unasked.
	usages, _ := collect(ctx, x.db, func(u *usage) []any { return []any{&u.symbol, &u.callers, &u.count} }, `
		SELECT symbol, group_concat(caller, char(10) ORDER BY test, caller), count(*) FROM (
			SELECT DISTINCT iif(d.scope = '', d.name, d.scope || '.' || d.name) AS symbol, d.kind IN ('function', 'method') AS callable, s.test,
				iif(s.scope = '', s.name, s.scope || '.' || s.name) || ' (' || f.path || ':' || r.line || ')' AS caller
			FROM files own CROSS JOIN symbols d ON d.file = own.id CROSS JOIN links l ON l.target IN (d.key, iif(?2, d.key, d.loose))
			CROSS JOIN refs r ON r.expr = l.expr CROSS JOIN symbols s ON s.id = r.owner CROSS JOIN files f ON f.id = s.file
			WHERE own.path = ?1 AND s.file != own.id AND d.kind != 'field' LIMIT ?3)
		GROUP BY symbol ORDER BY callable DESC, count(*) DESC, symbol LIMIT ?4`, filepath.ToSlash(name), isGo(file), hookRows, hookSymbols)
	var lines []string
	for _, u := range usages {
		line := u.symbol + " is used by " + strings.Join(strings.Split(u.callers, "\n")[:min(u.count, hookCallers)], ", ")
		if u.count > hookCallers {
			line += " and others"
		}
		if !isGo(file) {
			line += " (matched by name)"
		}
		lines = append(lines, clip(line, maxHookedLine))
	}
	return lines
}

// Stale returns why the index of the work tree that holds dir is out of date,
// or nothing when it is current or there is none. It checks the commit and the
// most recently changed files, so a new file that is not committed goes unnoticed.
func Stale(ctx context.Context, env machine.Env, dir string) string {
	x, err := openReader(ctx, env, dir, hookPatience)
	if err != nil {
		return ""
	}
	defer x.Close()
	if commit, err := storedCommit(ctx, x.db); err == nil && commit != headCommit(x.root) {
		return "another commit is checked out"
	}
	files, _ := collect(ctx, x.db, sourceFields, selectFiles+" ORDER BY modified DESC LIMIT ?", staleSample)
	for _, file := range files {
		if info, err := os.Lstat(filepath.Join(x.root, file.path)); err != nil || info.Size() != file.size || info.ModTime().UnixNano() != file.modified {
			return fmt.Sprintf("%s has changed", file.path)
		}
	}
	return ""
}
