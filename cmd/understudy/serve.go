package main

import (
	"errors"
	"os"
	"runtime"
	"sync/atomic"

	"github.com/understudy/understudy/internal/advice"
	"github.com/understudy/understudy/internal/console"
	"github.com/understudy/understudy/internal/display"
	"github.com/understudy/understudy/internal/filecheck"
	"github.com/understudy/understudy/internal/serve"
	"github.com/understudy/understudy/mockprovider"
	"github.com/understudy/understudy/recorder"
	"github.com/understudy/understudy/recorder/cassette"
	"github.com/understudy/understudy/scenario"
)

const (
	keptExchanges = 1000
	shownFailures = 20
)

// listenFlags are what serve and record share.
type listenFlags struct {
	Host string `default:"127.0.0.1" help:"The address to listen on."`
	Port uint16 `placeholder:"N" help:"The port. The default is a free one."`
}

// listen starts the server, and prints its URL to announce before anything else.
func (f listenFlags) listen(in *invocation, announce *console.Console, model serve.Model) (*serve.Server, error) {
	if f.Host == "" {
		return nil, errors.New("--host is empty; to listen on every address, give 0.0.0.0")
	}
	server, err := serve.Start(f.Host, f.Port, model)
	if err != nil {
		return nil, err
	}
	announce.Line("%s", server.URL)
	if server.Exposed {
		in.log.Line("Anyone who can reach %s can use this server and read its transcript.", f.Host)
	}
	return server, nil
}

// A failureLog prints the first failures as they happen, and counts all.
type failureLog struct {
	log   *console.Console
	count atomic.Int64
}

func (l *failureLog) add(err error) {
	switch n := l.count.Add(1); {
	case n <= shownFailures:
		l.log.Labelled(console.Red, "FAIL", "%s", advice.ForCommand(err.Error()))
	case n == shownFailures+1:
		l.log.Line("Further failures are only counted.")
	}
}

type serveCommand struct {
	File   string `arg:"" help:"A scenario file, a cassette or another tool's recording."`
	Strict bool   `help:"Also exit with 1 if a rule or an exchange was never used."`
	listenFlags
}

func (serveCommand) Help() string {
	return `The first line of output is the URL. ` + serve.HealthPath + ` answers once the server is up, and ` + serve.TranscriptPath +
		` has the last 1,000 exchanges as JSON. An interrupt ends it, with status 1 if it refused a request.

Examples:
  understudy serve orders.yaml --port 8080
  understudy serve testdata/cassettes/TestOrders.txtar`
}

type servedModel interface {
	serve.Model
	Close() error
}

func (c *serveCommand) open(failures *failureLog) (servedModel, error) {
	kind, err := filecheck.KindOf(c.File)
	if err != nil {
		return nil, err
	}
	s := scenario.Scenario{Cassette: c.File}
	if !kind.IsRecording() {
		if s, err = scenario.Load(c.File); err != nil {
			return nil, err
		}
	}
	if s.Cassette == "" {
		options := append([]mockprovider.Option{mockprovider.WithMaxRequests(0)}, s.MockOptions...)
		return mockprovider.Open(s.Script, append(options, mockprovider.WithTranscriptLimit(keptExchanges),
			mockprovider.WithFailureHook(func(failure *mockprovider.Failure) { failures.add(failure) }))...)
	}
	recorded, err := cassette.Import(s.Cassette)
	if err != nil {
		return nil, err
	}
	options := append(replayOnly(s.Cassette), recorder.WithCassette(recorded), recorder.WithTranscriptLimit(keptExchanges), recorder.WithFailureHook(failures.add))
	return recorder.Open(s.Cassette, append(s.RecorderOptions, options...)...)
}

func (c *serveCommand) Run(in *invocation) error {
	failures := &failureLog{log: in.log}
	model, err := c.open(failures)
	if err != nil {
		return err
	}
	if os.Getenv("GOMAXPROCS") == "" {
		runtime.GOMAXPROCS(1) // requests are so short that waking a second thread adds a third to their cost
	}
	ctx, stop := untilInterrupted()
	defer stop()
	server, err := c.listen(in, in.out, model)
	if err != nil {
		return err
	}
	<-ctx.Done()
	server.Close()
	unused, failed := model.Close(), int(failures.count.Load())
	in.log.Line("served %s, %d failed", display.Count(server.Requests(), "request"), failed)
	if failed == 0 && unused != nil { // after a failure, what is unused follows from it
		in.log.Line("%s", advice.ForCommand(unused.Error()))
	}
	if failed > 0 || c.Strict && unused != nil {
		return errFailed
	}
	return nil
}
