package child

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/understudy/understudy/internal/display"
	"github.com/understudy/understudy/internal/limit"
	"github.com/understudy/understudy/internal/sweep"
	"github.com/understudy/understudy/scenario"
)

// The variables that tell a program about its run.
const (
	urlVariable   = "UNDERSTUDY_URL"
	turnVariable  = "UNDERSTUDY_TURN"
	stateVariable = "UNDERSTUDY_STATE"
	probeVariable = "UNDERSTUDY_PROBE"
)

// agentGrace outlasts the sweep's patience, which thus sees a program ignore the signal.
var agentGrace = sweep.RealClock(0).Grace + time.Second

// An Agent is a program that reads a prompt on standard input and writes its
// answer to standard output. It is started once for each turn.
type Agent struct {
	args []string
	dir  string // holds a folder for each run

	mu      sync.Mutex
	stderr  string
	mistake error
}

// Find reports why the command cannot be started, or returns nil.
func Find(args []string) error {
	if _, err := exec.LookPath(args[0]); err != nil {
		return fmt.Errorf("cannot run %s: %w", display.Quote(args[0]), errors.Unwrap(err))
	}
	return nil
}

// NewAgent returns the agent for a command. The caller must close it.
func NewAgent(args []string) (*Agent, error) {
	dir, err := os.MkdirTemp("", "understudy-")
	return &Agent{args: args, dir: dir}, err
}

// Close removes what the runs left behind. It returns the first fault that was
// no failure of the agent, and so must not pass for an expected one.
func (a *Agent) Close() error {
	_ = os.RemoveAll(a.dir)
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.mistake
}

// Stderr returns the end of what the latest turn wrote to standard error, as
// safe text under a heading, or "".
func (a *Agent) Stderr() string {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.stderr
}

// A conversation is what lasts across the turns of one run.
type conversation struct {
	turn int
	dir  string
}

// Answer is a [scenario.Agent].
func (a *Agent) Answer(ctx context.Context, env *scenario.Env, prompt string) (string, error) {
	c := scenario.State[conversation](env)
	if c.turn++; c.dir == "" {
		var err error
		if c.dir, err = os.MkdirTemp(a.dir, "run-"); err != nil {
			return "", a.note(err)
		}
	}
	probe := filepath.Join(a.dir, fmt.Sprintf("%s-probe-%d", filepath.Base(c.dir), c.turn))
	changes := append(env.Environ(), urlVariable+"="+env.URL(), turnVariable+"="+strconv.Itoa(c.turn), stateVariable+"="+c.dir, probeVariable+"="+probe)

	ctx, stop := context.WithCancel(ctx)
	defer stop()
	stdout, stderr := &head{most: limit.Answer, overflow: stop}, new(tail)
	err := Process{
		Args: a.args, Env: Environ(os.Environ(), changes), Grace: agentGrace,
		Stdin: strings.NewReader(prompt), Stdout: stdout, Stderr: stderr,
	}.Run(ctx)

	said := stderr.String()
	if said != "" {
		said = "standard error:\n" + display.Indent(said, "  ")
	}
	a.mu.Lock()
	a.stderr = said
	a.mu.Unlock()
	if err := reportTools(env, probe); err != nil {
		return "", a.note(fmt.Errorf("the file in %s: %w", probeVariable, err))
	}
	switch _, exited := errors.AsType[*exec.ExitError](err); {
	case stdout.full:
		return "", &limit.Error{What: "the agent's standard output", Max: limit.Answer}
	case exited && said != "":
		return "", fmt.Errorf("%w\n%s", err, said)
	case exited, err != nil && ctx.Err() != nil:
		return "", err
	case err != nil:
		return "", a.note(fmt.Errorf("cannot run %s: %w", display.Quote(a.args[0]), err))
	}
	return strings.TrimRight(strings.ReplaceAll(string(stdout.data), "\r\n", "\n"), "\n"), nil
}

func (a *Agent) note(mistake error) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.mistake == nil {
		a.mistake = mistake
	}
	return mistake
}

// reportTools passes on the tool runs that the program wrote to the probe's file.
func reportTools(env *scenario.Env, path string) error {
	data, err := limit.ReadFile(path, limit.Answer)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	number := 0
	for line := range strings.Lines(string(data)) {
		if number++; strings.TrimSpace(line) == "" {
			continue
		}
		var run struct {
			Tool      string
			Arguments json.RawMessage
		}
		if json.Unmarshal([]byte(line), &run) != nil || run.Tool == "" {
			return fmt.Errorf(`line %d is not of the form {"tool": "name", "arguments": {...}}`, number)
		}
		env.Ran(run.Tool, []byte(run.Arguments))
	}
	return nil
}
