package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/understudy/understudy/internal/child"
	"github.com/understudy/understudy/internal/display"
	"github.com/understudy/understudy/internal/filecheck"
	"github.com/understudy/understudy/internal/junit"
	"github.com/understudy/understudy/recorder"
	"github.com/understudy/understudy/scenario"
)

// playFlags are what run and sweep share.
type playFlags struct {
	Model string `placeholder:"VENDOR/NAME" help:"Run the built-in loop on this model, and so in its dialect."`
	JUnit string `name:"junit" placeholder:"FILE" help:"Also write the results as JUnit XML."`
}

func (f playFlags) validate(in *invocation, timeout time.Duration) error {
	switch {
	case timeout <= 0:
		return errors.New("--timeout must be more than 0")
	case f.Model != "" && in.program != nil:
		return errors.New("--model is for the built-in loop; a command chooses its own")
	}
	// As in --junit *.yaml, where the flag takes the first scenario.
	if info, err := os.Stat(f.JUnit); err == nil && info.Mode().IsRegular() {
		if kind, _ := filecheck.KindOf(f.JUnit); kind != filecheck.Unrelated {
			return fmt.Errorf("--junit would replace %s, which is a scenario or a recording", f.JUnit)
		}
	}
	return nil
}

// load reads a scenario that can be played.
func (f playFlags) load(in *invocation, path string) (scenario.Scenario, error) {
	s, err := scenario.Load(path, scenario.WithModel(f.Model))
	if err != nil {
		if kind, _ := filecheck.KindOf(path); kind.IsRecording() {
			err = fmt.Errorf("%s is a recording, not a scenario; to make one of it: understudy import --script %s", path, display.ShellWord(path))
		}
		return s, err
	}
	if s.Prompt == "" && len(s.Turns) == 0 {
		return s, fmt.Errorf(`%s has no "prompt", so it can be served but not run`, path)
	}
	if in.program == nil {
		again := "UNDERSTUDY_RECORD=all understudy run " + display.ShellWord(path)
		if f.Model != "" {
			again += " --model " + display.ShellWord(f.Model)
		}
		s.RecorderOptions = append(s.RecorderOptions, recorder.WithRecordCommand(again))
	} else {
		s.RecorderOptions = append(s.RecorderOptions, replayOnly(s.Cassette)...)
	}
	return s, nil
}

// replayOnly is for a client in another process, which only the record command records.
func replayOnly(path string) []recorder.Option {
	return []recorder.Option{
		recorder.WithMode(recorder.Replay),
		recorder.WithRecordCommand("understudy record " + display.ShellWord(path) + " --upstream URL -- CMD"),
	}
}

// withAgent calls play with the program as the agent, or with nil for the built-in
// loop. It adds the program's standard error to a failure that lacks it.
func (in *invocation) withAgent(play func(scenario.Agent) error) (failure, mistake error) {
	if in.program == nil {
		return play(nil), nil
	}
	agent, err := child.NewAgent(in.program)
	if err != nil {
		return nil, err
	}
	failure = play(agent.Answer)
	if said := agent.Stderr(); failure != nil && !strings.Contains(failure.Error(), said) {
		failure = fmt.Errorf("%w\n%s", failure, said)
	}
	return failure, agent.Close()
}

func (f playFlags) writeJUnit(suite string, cases []junit.Case) error {
	if f.JUnit == "" {
		return nil
	}
	data, err := junit.Marshal(suite, cases)
	if err == nil {
		err = os.MkdirAll(filepath.Dir(f.JUnit), 0o777)
	}
	if err == nil {
		err = os.WriteFile(f.JUnit, data, 0o666)
	}
	if err != nil {
		return fmt.Errorf("--junit: %w", err)
	}
	return nil
}
