package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/understudy/understudy/internal/advice"
	"github.com/understudy/understudy/internal/child"
	"github.com/understudy/understudy/internal/console"
	"github.com/understudy/understudy/internal/display"
	"github.com/understudy/understudy/internal/junit"
	"github.com/understudy/understudy/scenario"
)

// shownTranscript bounds what is printed of an agent that ran away.
const shownTranscript = 64 << 10

type runCommand struct {
	Paths   []string      `arg:"" name:"file" help:"Scenario files, or folders of them."`
	Timeout time.Duration `default:"2m" help:"How long one scenario may take."`
	Quiet   bool          `short:"q" help:"Print only failures and the summary."`
	playFlags
}

func (runCommand) Help() string {
	return `A program after -- is the agent. It gets the prompt on standard input and the mock's URL in the SDKs' base-URL variables, and its standard output is the answer.

Examples:
  understudy run scenarios/ --junit report.xml
  understudy run orders.yaml --model openai/gpt-5
  understudy run orders.yaml -- python agent.py`
}

func (c *runCommand) Run(in *invocation) error {
	if err := c.validate(in, c.Timeout); err != nil {
		return err
	}
	var files []string
	for _, path := range c.Paths {
		if in.program == nil && isProgram(path) {
			return fmt.Errorf("%s is a program, not a scenario; to run it as the agent, put -- before it", path)
		}
		found, err := scenario.Files(path)
		if err != nil {
			return err
		}
		files = append(files, found...)
	}
	ctx, stop := untilInterrupted()
	defer stop()
	var cases []junit.Case
	tally := map[junit.Status]int{}
	for i, file := range files {
		result, outcomes := junit.Case{Name: file, Status: junit.Skipped, Message: "interrupted"}, []scenario.Outcome(nil)
		if ctx.Err() == nil {
			in.log.Progress(i, len(files), "scenario")
			result, outcomes = c.play(ctx, in, file)
			in.log.EndProgress()
			c.print(in, file, result, outcomes)
		}
		result.File = filepath.ToSlash(file)
		cases = append(cases, result)
		tally[result.Status]++
	}
	summary := fmt.Sprintf("%d passed, %d failed", tally[junit.Passed], tally[junit.Failed])
	if notRun := tally[junit.Broken] + tally[junit.Skipped]; notRun > 0 {
		summary += fmt.Sprintf(", %d not run", notRun)
	}
	in.out.Line("%s", summary)
	switch err := c.writeJUnit("understudy run", cases); {
	case err != nil:
		return err
	case tally[junit.Broken] > 0:
		return fmt.Errorf("%s could not be run", display.Count(tally[junit.Broken], "scenario"))
	case tally[junit.Passed] < len(files):
		return errFailed
	}
	return nil
}

// isProgram tells a command from a scenario, which some file systems mark as executable too.
func isProgram(path string) bool {
	info, err := os.Stat(path)
	if err == nil && !info.Mode().IsRegular() || child.Find([]string{path}) != nil {
		return false
	}
	_, err = scenario.Load(path)
	return err != nil && !slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(path)))
}

func (c *runCommand) play(ctx context.Context, in *invocation, file string) (junit.Case, []scenario.Outcome) {
	s, err := c.load(in, file)
	if err != nil {
		return junit.Case{Name: file, Status: junit.Broken, Message: err.Error()}, nil
	}
	ctx, cancel := context.WithTimeoutCause(ctx, c.Timeout, fmt.Errorf("the agent did not finish within %s; see --timeout", c.Timeout))
	defer cancel()
	var result scenario.Result
	start, started := time.Now(), false
	failure, mistake := in.withAgent(func(agent scenario.Agent) error {
		if agent == nil {
			agent = s.Agent
		}
		result = s.Play(ctx, func(ctx context.Context, env *scenario.Env, prompt string) (string, error) {
			started = true
			return agent(ctx, env, prompt)
		})
		// Being stopped is never the error that a scenario expects.
		return errors.Join(context.Cause(ctx), result.Err)
	})
	transcript := display.Clip(strings.TrimSpace(result.Transcript.String()), shownTranscript) // it quotes refusals, with their hints
	played := junit.Case{Name: s.Name, Time: time.Since(start), Output: advice.ForCommand(transcript)}
	switch {
	case mistake != nil:
		played.Status, played.Message = junit.Broken, mistake.Error()
	case failure != nil && !started: // the cassette or the mode is wrong, not the agent
		played.Status, played.Message = junit.Broken, failure.Error()
	case failure != nil:
		played.Status, played.Message = junit.Failed, advice.ForCommand(failure.Error())
	}
	return played, result.Outcomes
}

func (c *runCommand) print(in *invocation, file string, result junit.Case, outcomes []scenario.Outcome) {
	switch {
	case result.Status == junit.Broken:
		in.log.Line("%s\n", result.Message)
		return
	case result.Status == junit.Passed && c.Quiet:
		return
	}
	in.out.Labelled(console.Bold, "===", "%s", display.Line(file, 1000))
	in.out.Line("%s\n", result.Output)
	for _, outcome := range outcomes {
		if outcome.Err == nil {
			in.out.Labelled(console.Green, "  ok  ", "%s", outcome.Check)
		} else {
			in.out.Labelled(console.Red, "  FAIL", "%s", outcome.Check)
		}
	}
	if name := display.Line(result.Name, 300); result.Status == junit.Passed {
		in.out.Labelled(console.Green, "PASS", "%s\n", name)
	} else {
		in.out.Labelled(console.Red, "FAIL", "%s\n%s\n", name, display.Indent(strings.TrimSpace(result.Message), "  "))
	}
}
