// Command bench measures understudy beside go-vcr, aimock and a floor that only
// returns canned bytes, and prints each ratio beside its target.
//
//	make bench
//	make bench BENCHFLAGS='replay servers'
//	make bench BENCHFLAGS='-rows "^S$$" -only understudy -profile cpu.prof replay'
//
// It fails if a contender gives a wrong answer, and never because one is slow.
// docs/performance.md describes the method.
package main

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"runtime"
	"runtime/pprof"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

type section struct {
	name, title string
	run         func(*bench)
}

var sections = []section{
	{"replay", "CPU to open, replay and close", replaySection},
	{"size", "Cassette size", sizeSection},
	{"record", "CPU to record and save", recordSection},
	{"servers", "Mock over loopback: the server's CPU for one request", serversSection},
	{"start", "Starting a server", startSection},
	{"sdk", "CPU of a whole M test through openai-go", sdkSection},
	{"sweep", "CPU to sweep a three-step streamed conversation in virtual time", sweepSection},
	{"scaling", "Ten times the work: how much each quantity grows", scalingSection},
	{"dialects", "CPU for a conversation, by dialect and interface", dialectsSection},
	{"features", "CPU of other features", featuresSection},
	{"command", "CPU of the command, start-up included", commandSection},
	{"imports", "What an import adds to a test package", importsSection},
}

type settings struct {
	rounds  int
	batch   time.Duration
	rows    *regexp.Regexp
	only    string
	profile string
}

func main() {
	var names []string
	for _, s := range sections {
		names = append(names, s.name)
	}
	s := settings{rows: regexp.MustCompile("")}
	flags := flag.NewFlagSet("bench", flag.ExitOnError)
	flags.IntVar(&s.rounds, "rounds", 11, "how often the contenders take turns")
	flags.DurationVar(&s.batch, "batch", 80*time.Millisecond, "how long a contender runs in one turn")
	flags.TextVar(s.rows, "rows", regexp.MustCompile(""), "measure only the rows that match this `regexp`")
	flags.StringVar(&s.only, "only", "", "run only the `contender` of this name, as for a profile")
	flags.StringVar(&s.profile, "profile", "", "write a CPU profile to this `file`")
	flags.Usage = func() {
		fmt.Fprintf(os.Stderr, "Usage, in the folder integration: go run ./bench [flags] [section...]\nSections: %s\n", strings.Join(names, " "))
		flags.PrintDefaults()
	}
	_ = flags.Parse(os.Args[1:]) // exits on an error
	if s.rounds < 1 || slices.ContainsFunc(flags.Args(), func(name string) bool { return !slices.Contains(names, name) }) {
		flags.Usage()
		os.Exit(2)
	}
	if flags.NArg() > 0 {
		names = flags.Args()
	}
	// A sweep needs a *testing.T, and the sections share its cleanups and folders.
	testing.Init()
	_ = flag.CommandLine.Parse(nil) // keeps package testing from reading our arguments
	testing.Main(regexp.MatchString, []testing.InternalTest{{Name: "Bench", F: func(t *testing.T) { run(t, s, names) }}}, nil, nil)
}

func run(t *testing.T, s settings, names []string) {
	require.Equal(t, "linux", runtime.GOOS, "the benchmark reads other processes' CPU clocks, which needs Linux")
	if s.profile != "" {
		file, err := os.Create(s.profile)
		require.NoError(t, err)
		require.NoError(t, pprof.StartCPUProfile(file))
		defer func() {
			pprof.StopCPUProfile()
			require.NoError(t, file.Close())
		}()
	}
	fmt.Printf("%s, %s/%s, %d cores of %s\n", runtime.Version(), runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), processorName())
	programs := &programs{dir: t.TempDir()}
	for _, section := range sections {
		if slices.Contains(names, section.name) {
			t.Run(section.name, func(t *testing.T) {
				b := &bench{T: t, settings: s, programs: programs}
				defer func() { fmt.Printf("\n## %s\n\n%s", section.title, b.table.String()) }()
				section.run(b)
			})
		}
	}
}
