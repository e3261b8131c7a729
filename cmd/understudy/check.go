package main

import (
	"errors"
	"fmt"

	"github.com/understudy/understudy/internal/display"
	"github.com/understudy/understudy/internal/filecheck"
)

type checkCommand struct {
	Paths   []string `arg:"" name:"path" help:"Scenarios and recordings, or folders to search for them."`
	Verbose bool     `short:"v" help:"Also list the files that passed or were passed over."`
}

func (checkCommand) Help() string {
	return `In a folder, files that are neither scenarios nor recordings are passed over. A secret is reported by its place and kind, and never printed.

Examples:
  understudy check .
  understudy check orders.yaml testdata/cassettes`
}

func (c *checkCommand) Run(in *invocation) error {
	checked, failed, skipped, secrets := 0, 0, 0, 0
	checker := filecheck.Checker{Report: func(r filecheck.Report) {
		for _, problem := range r.Problems {
			in.out.Line("%s", problem)
		}
		switch secrets += r.Secrets; {
		case r.Skipped:
			skipped++
			c.list(in, "passed over", r.Path)
		case len(r.Problems) > 0:
			checked, failed = checked+1, failed+1
		default:
			checked++
			c.list(in, "ok", r.Path)
		}
	}}
	var unreadable error
	for _, path := range c.Paths {
		unreadable = errors.Join(unreadable, checker.Check(path))
	}
	if checked == 0 && unreadable == nil {
		return fmt.Errorf("found no scenario or recording in %s", display.List(c.Paths))
	}
	summary := fmt.Sprintf("checked %s, %d failed", display.Count(checked, "file"), failed)
	if skipped > 0 {
		summary += "; passed over " + display.Count(skipped, "unrelated file")
	}
	in.out.Line("%s", summary)
	if secrets > 0 {
		in.out.Line("Revoke any key that was committed. To write a recording without its secrets: understudy import FILE -o NEW")
	}
	if unreadable == nil && failed > 0 {
		return errFailed
	}
	return unreadable
}

func (c *checkCommand) list(in *invocation, verdict, path string) {
	if c.Verbose {
		in.out.Line("%s: %s", path, verdict)
	}
}
