package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ao/ao/core/install"
)

// checkPurge refuses to delete the records of installs that would stay, and asks.
func (a *app) checkPurge(engine *install.Engine, requests []install.Request, options setupOptions) error {
	sites, err := engine.Sites()
	if err != nil {
		return err
	}
	for _, site := range sites {
		if !slices.ContainsFunc(requests, site.Is) {
			return fmt.Errorf("--purge would delete the records of ao's install for %s in %s scope: leave out --runtime and --scope to remove that too", site.Runtime, site.Scope)
		}
	}
	files, err := a.env.OwnFiles()
	if err != nil || options.yes || options.dryRun || len(files) == 0 {
		return err
	}
	return a.confirm("Delete all memories, backups and settings of ao for good (" + strings.Join(files, ", ") + ")?")
}

func (a *app) purge(report planReport) (err error) {
	if report.Purged, err = a.env.OwnFiles(); err != nil {
		return err
	}
	if report.Applied {
		if err := a.env.Purge(); err != nil {
			return err
		}
		for i := range report.Changes {
			report.Changes[i].Backup = ""
		}
	}
	err = a.printReport(report)
	for _, path := range report.Purged {
		if !report.Applied {
			a.warnf("would delete %s", path)
		} else if !a.json {
			a.printf("  %s %s\n", a.paint(bold, "deleted"), a.short(path))
		}
	}
	return err
}
