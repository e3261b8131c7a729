package main

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"

	"github.com/stretchr/testify/require"
	vcr "gopkg.in/dnaeon/go-vcr.v4/pkg/recorder"

	"github.com/understudy/understudy/internal/atomicfile"
	"github.com/understudy/understudy/recorder"
)

// A tape is a recorder with the file that it keeps.
type tape struct {
	name, path string
	// play opens the recorder, runs the agent and closes it. It records from
	// upstream, or replays if that is nil.
	play func(upstream http.RoundTripper, run agent) error
}

func (b *bench) ourTape(opts ...recorder.Option) tape {
	path := filepath.Join(b.TempDir(), "cassette.txtar")
	return tape{us, path, func(upstream http.RoundTripper, run agent) error {
		mode := []recorder.Option{recorder.WithMode(recorder.Replay)}
		if upstream != nil {
			mode = []recorder.Option{recorder.WithMode(recorder.RecordAll), recorder.WithTransport(upstream), recorder.WithErrorsRecorded()}
		}
		return onRecorder(path, func(r *recorder.Recorder) error { return run(r.Client()) }, append(mode, opts...)...)
	}}
}

func onRecorder(path string, run func(*recorder.Recorder) error, opts ...recorder.Option) error {
	r, err := recorder.Open(path, opts...)
	if err != nil {
		return err
	}
	return errors.Join(run(r), r.Close())
}

func (b *bench) vcrTape() tape {
	name := filepath.Join(b.TempDir(), "cassette")
	return tape{goVCR, name + ".yaml", func(upstream http.RoundTripper, run agent) error {
		options := []vcr.Option{vcr.WithMode(vcr.ModeReplayOnly), vcr.WithSkipRequestLatency(true)}
		if upstream != nil {
			options = []vcr.Option{vcr.WithMode(vcr.ModeRecordOnly), vcr.WithSkipRequestLatency(true), vcr.WithRealTransport(upstream)}
		}
		r, err := vcr.New(name, options...)
		if err != nil {
			return err
		}
		return errors.Join(run(r.GetDefaultClient()), r.Stop())
	}}
}

// recorded returns the tape once it holds c.
func (b *bench) recorded(t tape, c conversation) tape {
	require.NoError(b, t.play(c.canned()(), c.send), t.name)
	return t
}

func (t tape) replaying(c conversation) contender {
	return contender{name: t.name, run: func() error { return t.play(nil, c.send) }}
}

func (t tape) recording(c conversation) contender {
	upstream := c.canned()
	return contender{name: t.name, run: func() error { return t.play(upstream(), c.send) }}
}

// floorOf runs the agent on c's canned responses.
func floorOf(c conversation, run agent) contender {
	canned := c.canned()
	return contender{name: floor, run: func() error { return run(&http.Client{Transport: canned()}) }}
}

// floorReading is the floor after reading the tape's file, which no replay can do without.
func (t tape) floorReading(c conversation) contender {
	least := floorOf(c, c.send)
	return contender{name: floor, run: func() error {
		_, err := os.ReadFile(t.path)
		return errors.Join(err, least.run())
	}}
}

// floorSaving is the floor followed by the safe write of a cassette that is ready.
func (b *bench) floorSaving(c conversation) contender {
	path, least := b.recorded(b.ourTape(), c).path, floorOf(c, c.send)
	data, err := os.ReadFile(path)
	require.NoError(b, err)
	return contender{name: floor, run: func() error { return errors.Join(least.run(), atomicfile.Write(path, data)) }}
}

// together makes one contender of several that share a name.
func together(contenders []contender) contender {
	return contender{name: contenders[0].name, run: func() error {
		for _, c := range contenders {
			if err := c.run(); err != nil {
				return fmt.Errorf("%s: %w", c.name, err)
			}
		}
		return nil
	}}
}
