// Command understudy tests agents written in any language, serves and records
// model traffic, and shows, compares, imports and checks recordings.
//
// Run understudy --help, or see docs/command.md.
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"slices"
	"syscall"

	"github.com/alecthomas/kong"

	"github.com/understudy/understudy/internal/child"
	"github.com/understudy/understudy/internal/console"
)

// version is set by make dist.
var version string

const (
	exitPassed   = 0
	exitFailed   = 1
	exitBadInput = 2
)

// errFailed ends a command that has already said which check failed. Any other
// error is bad usage or input.
var errFailed = errors.New("failed")

const description = `A stand-in for the model while an LLM agent is tested.

Examples:
  understudy run scenarios/
  understudy run orders.yaml -- node agent.mjs
  understudy sweep orders.yaml -- node agent.mjs
  understudy show orders.txtar

Exit status: 0 for a pass, 1 for a failed check, 2 for bad usage or input.`

type commands struct {
	Version kong.VersionFlag `help:"Print the version."`

	Run    runCommand    `cmd:"" help:"Run scenarios on the built-in loop, or on the program after --."`
	Sweep  sweepCommand  `cmd:"" help:"Run a scenario once for every fault at every point."`
	Serve  serveCommand  `cmd:"" help:"Serve a script or a cassette on loopback."`
	Record recordCommand `cmd:"" help:"Record a cassette through a proxy."`
	Show   showCommand   `cmd:"" help:"Show the conversation in a recording."`
	Diff   diffCommand   `cmd:"" help:"Show what changed in behaviour between two recordings."`
	Import importCommand `cmd:"" help:"Turn a recording into a cassette or a scenario file."`
	Check  checkCommand  `cmd:"" help:"Validate scenarios and recordings, and look for secrets."`
}

// An invocation is what every command is given.
type invocation struct {
	out, log *console.Console
	program  []string // what follows --, or nil
}

func main() {
	in := &invocation{out: console.New(os.Stdout), log: console.New(os.Stderr)}
	switch err := in.execute(os.Args[1:]); {
	case err == nil:
		os.Exit(exitPassed)
	case errors.Is(err, errFailed):
		os.Exit(exitFailed)
	default:
		in.log.Labelled(console.Red, "understudy:", "%v", err)
		os.Exit(exitBadInput)
	}
}

func newParser() *kong.Kong {
	return kong.Must(new(commands), kong.Name("understudy"), kong.Description(description),
		kong.Vars{"version": "understudy " + buildVersion()}, kong.ConfigureHelp(kong.HelpOptions{Compact: true}))
}

func (in *invocation) execute(args []string) error {
	// For the other commands, -- only ends the flags.
	if i := slices.Index(args, "--"); i > 0 && slices.Contains([]string{"run", "sweep", "record"}, args[0]) {
		args, in.program = args[:i], args[i+1:]
	}
	if len(args) > 0 && args[0] == "help" {
		args = append(slices.Clone(args[1:]), "--help")
	}
	parsed, err := newParser().Parse(args)
	if err != nil {
		return fmt.Errorf("%w\nFor usage: understudy --help", err)
	}
	if in.program != nil {
		if len(in.program) == 0 {
			return errors.New("a command must follow --")
		}
		if err := child.Find(in.program); err != nil {
			return err
		}
	}
	return parsed.Run(in)
}

func buildVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		return cmp.Or(version, info.Main.Version, "(devel)")
	}
	return cmp.Or(version, "(devel)")
}

// untilInterrupted returns a context that the first signal ends. A second one
// ends the process.
func untilInterrupted() (context.Context, context.CancelFunc) {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signals = append(signals, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), signals...)
	context.AfterFunc(ctx, stop)
	return ctx, stop
}
