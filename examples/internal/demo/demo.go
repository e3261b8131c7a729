// Package demo gives each example its model: a script by default, or the live
// model that LLM_MODEL names.
package demo

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"

	"github.com/understudy/understudy/internal/display"
	"github.com/understudy/understudy/llm"
	"github.com/understudy/understudy/mockprovider"
	"github.com/understudy/understudy/provider"
	"github.com/understudy/understudy/recorder"
)

// A Model answers requests and keeps a transcript of them.
type Model interface {
	llm.Provider
	Transcript() llm.Transcript
	Close() error
}

// An Example is a program that talks to a model and prints what happened.
type Example func(ctx context.Context, model Model, out io.Writer) error

// Main runs an example, and exits with status 1 if it fails.
func Main(script mockprovider.Script, example Example) {
	if err := run(script, example, os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, display.Safe(err.Error()))
		os.Exit(1)
	}
}

func run(script mockprovider.Script, example Example, out io.Writer) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	model, err := open(script)
	if err != nil {
		return err
	}
	return errors.Join(example(ctx, model, terminal{out}), model.Close())
}

func open(script mockprovider.Script) (Model, error) {
	if os.Getenv("LLM_MODEL") == "" {
		return mockprovider.Open(script, mockprovider.WithDialect(llm.OpenAIChat))
	}
	// In this mode a recorder only watches the traffic, and writes no file.
	watcher, err := recorder.Open("", recorder.WithMode(recorder.Live))
	if err != nil {
		return nil, err
	}
	client, err := provider.FromEnv(provider.WithHTTPClient(watcher.Client()))
	if err != nil {
		return nil, err
	}
	return live{client, watcher}, nil
}

type live struct {
	llm.Provider
	*recorder.Recorder
}

// A terminal escapes the control characters that a live model may send.
type terminal struct{ out io.Writer }

func (t terminal) Write(p []byte) (int, error) {
	_, err := io.WriteString(t.out, display.Safe(string(p)))
	return len(p), err
}
