package main

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"github.com/understudy/understudy/internal/advice"
	"github.com/understudy/understudy/internal/console"
	"github.com/understudy/understudy/internal/junit"
	"github.com/understudy/understudy/internal/sweep"
	"github.com/understudy/understudy/mockprovider"
	"github.com/understudy/understudy/recorder/cassette"
	"github.com/understudy/understudy/scenario"
)

type sweepCommand struct {
	File     string        `arg:"" help:"A scenario file."`
	Timeout  time.Duration `default:"30s" help:"How long one run may take."`
	Parallel uint          `short:"p" placeholder:"N" help:"Runs at once. The default is twice the number of CPUs."`
	Faults   []string      `placeholder:"NAME" help:"Try only these faults, such as cut,rate_limit."`
	Skip     []string      `placeholder:"NAME" help:"Leave out these faults."`
	Fallback string        `placeholder:"TEXT" help:"Also accept an answer that contains this, such as an apology."`
	Known    []string      `sep:"none" placeholder:"CAUSE" help:"Accept the failures whose cause contains this."`
	playFlags
}

func (sweepCommand) Help() string {
	return `In every run the agent must give the clean run's answer or exit with an error, send only valid requests, and stop on SIGTERM. With no program after --, the built-in loop is swept.

Examples:
  understudy sweep orders.yaml -- node agent.mjs
  understudy sweep orders.yaml --faults cut,reset --junit sweep.xml -- ./agent`
}

func (c *sweepCommand) options(in *invocation) ([]scenario.SweepOption, error) {
	for _, name := range slices.Concat(c.Faults, c.Skip) {
		if _, err := mockprovider.FaultNamed(name); err != nil && name != sweep.Outage {
			return nil, err
		}
	}
	options := []scenario.SweepOption{
		scenario.WithTimeout(c.Timeout), scenario.WithFaults(c.Faults...), scenario.WithoutFaults(c.Skip...),
		scenario.WithParallel(cmp.Or(int(c.Parallel), 2*runtime.GOMAXPROCS(0))), // runs mostly wait
		scenario.WithProgress(func(done, total int) { in.log.Progress(done, total, "case") }),
	}
	if c.Fallback != "" {
		options = append(options, scenario.WithFallback(scenario.Contains(c.Fallback)))
	}
	for _, cause := range c.Known {
		if cause == "" {
			return nil, errors.New("an empty --known would accept every failure")
		}
		options = append(options, scenario.WithKnownFailure(cause))
	}
	return options, c.validate(in, c.Timeout)
}

func (c *sweepCommand) Run(in *invocation) error {
	options, err := c.options(in)
	if err != nil {
		return err
	}
	s, err := c.load(in, c.File)
	if err == nil && s.Cassette != "" {
		_, err = cassette.Read(s.Cassette) // bad input, not the agent's failure
	}
	if err != nil {
		return err
	}
	ctx, stop := untilInterrupted()
	defer stop()
	var report scenario.SweepReport
	unswept, mistake := in.withAgent(func(agent scenario.Agent) (err error) {
		report, err = s.Survey(ctx, agent, options...)
		return err
	})
	in.log.EndProgress()
	if mistake != nil {
		return mistake
	}
	failure := errors.Join(unswept, report.Err())
	if failure == nil {
		in.out.Labelled(console.Green, "PASS", "%s", report)
	} else {
		in.out.Labelled(console.Red, "FAIL", "%s", advice.ForCommand(failure.Error()))
	}
	if err := c.writeJUnit("understudy sweep", c.cases(s.Name, report, failure)); err != nil || failure == nil {
		return err
	}
	return errFailed
}

func (c *sweepCommand) cases(name string, report scenario.SweepReport, failure error) []junit.Case {
	var cases []junit.Case
	file := filepath.ToSlash(c.File)
	for _, tried := range report.Cases {
		result := junit.Case{Name: name + "/" + tried.Name, File: file, Output: tried.Trajectory}
		switch {
		case tried.Failed():
			result.Status, result.Message = junit.Failed, fmt.Sprintf("%s\n%s", tried.Cause, tried.Detail)
		case tried.Known:
			result.Status, result.Message = junit.Skipped, "known failure: "+tried.Cause
		case tried.Missed:
			result.Status, result.Message = junit.Skipped, "the fault never fired"
		}
		cases = append(cases, result)
	}
	if failure != nil && !slices.ContainsFunc(report.Cases, scenario.SweepCase.Failed) {
		cases = append(cases, junit.Case{Name: name, File: file, Status: junit.Failed, Message: advice.ForCommand(failure.Error())})
	}
	return cases
}
