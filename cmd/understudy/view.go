package main

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"regexp"

	"github.com/understudy/understudy/internal/match"
	"github.com/understudy/understudy/internal/view"
	"github.com/understudy/understudy/recorder/cassette"
)

type formatFlag struct {
	Format view.Format `short:"f" enum:"text,json,markdown,html" default:"text" help:"One of ${enum}."`
}

func readRecording(path string) (view.Recording, error) {
	recorded, err := cassette.Import(path)
	return view.Recording{Name: path, Cassette: recorded}, err
}

type showCommand struct {
	File string `arg:"" help:"A cassette, or a recording of go-vcr, httprr, vcrpy or Ruby VCR."`
	formatFlag
}

func (showCommand) Help() string {
	return `Examples:
  understudy show orders.txtar
  understudy show orders.txtar --format html > orders.html
  git config diff.cassette.textconv 'understudy show'`
}

func (c *showCommand) Run(in *invocation) error {
	recording, err := readRecording(c.File)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(os.Stdout)
	if err := view.Show(out, recording, c.Format, in.out.HasColour()); err != nil {
		return err
	}
	return out.Flush()
}

type diffCommand struct {
	Before string `arg:"" name:"a" help:"The earlier recording."`
	After  string `arg:"" name:"b" help:"The later one."`
	formatFlag

	VolatileUUIDs      bool     `name:"volatile-uuids" help:"UUIDs change from run to run."`
	VolatileTimestamps bool     `help:"Dates and times change from run to run."`
	VolatilePattern    []string `sep:"none" placeholder:"REGEXP" help:"What this matches, or its first group, changes from run to run."`
	VolatilePath       []string `sep:"none" placeholder:"PATH" help:"The value at this path, such as orders.#.id, changes from run to run."`
}

func (diffCommand) Help() string {
	return `It compares prompts, tools, calls, arguments, answers and tokens, but not ids or chunking. The status is 1 if anything changed.

Examples:
  understudy diff old.txtar new.txtar
  understudy diff old.txtar new.txtar --volatile-uuids --volatile-path created_at
  understudy diff old.yaml new.txtar --format markdown >> "$GITHUB_STEP_SUMMARY"`
}

func (c *diffCommand) Run(in *invocation) error {
	volatile := match.Volatile{UUIDs: c.VolatileUUIDs, Timestamps: c.VolatileTimestamps, Paths: c.VolatilePath}
	for _, expr := range c.VolatilePattern {
		re, err := regexp.Compile(expr)
		if err != nil {
			return fmt.Errorf("--volatile-pattern: %w", err)
		}
		volatile.Patterns = append(volatile.Patterns, re)
	}
	before, errBefore := readRecording(c.Before)
	after, errAfter := readRecording(c.After)
	if err := errors.Join(errBefore, errAfter); err != nil {
		return err
	}
	out := bufio.NewWriter(os.Stdout)
	changed, err := view.Diff(out, before, after, volatile, c.Format, in.out.HasColour())
	if err = errors.Join(err, out.Flush()); err == nil && changed {
		return errFailed
	}
	return err
}
