package main

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/understudy/understudy/internal/advice"
	"github.com/understudy/understudy/internal/child"
	"github.com/understudy/understudy/internal/console"
	"github.com/understudy/understudy/internal/display"
	"github.com/understudy/understudy/internal/filecheck"
	"github.com/understudy/understudy/recorder"
)

// recordGrace is how long an interrupted program has to end.
const recordGrace = 5 * time.Second

type recordCommand struct {
	Cassette      string   `arg:"" help:"The file to write."`
	Upstream      string   `required:"" placeholder:"URL" help:"The provider's base URL, with or without /v1."`
	KeepErrors    bool     `help:"Save even a run that ends in a provider's error."`
	SecretPattern []string `sep:"none" placeholder:"REGEXP" help:"Also redact what this matches."`
	SecretField   []string `placeholder:"NAME" help:"Also redact the fields and headers of this name."`
	listenFlags
}

func (recordCommand) Help() string {
	return `A program after -- runs with the SDKs' base-URL variables pointing at the proxy, and the cassette is saved if it succeeds. With no program, the first line of output is the proxy's URL, and an interrupt saves.

Examples:
  understudy record orders.txtar --upstream https://api.openai.com/v1 -- node agent.mjs
  understudy record orders.txtar --upstream https://api.anthropic.com --port 8080`
}

func (c *recordCommand) Run(in *invocation) error {
	info, err := os.Stat(c.Cassette)
	replaces := err == nil && (info.Size() > 0 || !info.Mode().IsRegular())
	if replaces && (!info.Mode().IsRegular() || !isCassette(c.Cassette)) {
		return fmt.Errorf("%s exists and is not a cassette, so it will not be replaced", c.Cassette)
	}
	proxy, err := recorder.Open(c.Cassette, c.options(in)...)
	if err != nil {
		return err
	}
	ctx, stop := untilInterrupted()
	defer stop()
	announce := in.out
	if in.program != nil {
		announce = in.log // standard output is the program's
	}
	server, err := c.listen(in, announce, proxy)
	if err != nil {
		return err
	}
	defer server.Close()
	if in.program == nil {
		<-ctx.Done()
	} else {
		err = c.runProgram(ctx, in, server.URL)
	}
	switch interrupted := ctx.Err() != nil; {
	case err == nil, interrupted && !replaces:
		err = proxy.Close()
	case interrupted:
		err = proxy.Discard("the command was interrupted, and a part of a run does not replace a whole one")
	default:
		err = proxy.Discard("the command failed: " + err.Error())
	}
	if err != nil {
		in.log.Labelled(console.Red, "FAIL", "%s", advice.ForCommand(err.Error()))
		return errFailed
	}
	in.log.Line("saved %s to %s", display.Count(len(proxy.Transcript().Steps), "exchange"), c.Cassette)
	return nil
}

func isCassette(path string) bool {
	kind, _ := filecheck.KindOf(path)
	return kind == filecheck.Cassette
}

func (c *recordCommand) options(in *invocation) []recorder.Option {
	failures := &failureLog{log: in.log}
	options := []recorder.Option{
		recorder.WithMode(recorder.RecordAll), recorder.WithUpstream(c.Upstream),
		recorder.WithSecretFields(c.SecretField...), recorder.WithFailureHook(failures.add),
	}
	if c.KeepErrors {
		options = append(options, recorder.WithErrorsRecorded())
	}
	for _, pattern := range c.SecretPattern {
		options = append(options, recorder.WithSecretPattern(pattern))
	}
	return options
}

func (c *recordCommand) runProgram(ctx context.Context, in *invocation, proxyURL string) error {
	return child.Process{
		Args: in.program, Env: child.Environ(os.Environ(), child.ProxyVariables(os.Environ(), proxyURL, c.Upstream)),
		Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, Grace: recordGrace,
	}.Run(ctx)
}
