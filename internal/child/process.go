// Package child runs another program so that neither it nor its own children
// outlive this one, and lets such a program be the agent of a scenario.
package child

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"time"

	"golang.org/x/term"
)

// drainTime is how long output may keep coming from a daemon that left the group.
const drainTime = time.Second

// A Process is a program to run once.
type Process struct {
	Args           []string
	Env            []string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	Grace          time.Duration // from asking it to stop to killing it
}

// Run waits for the program, and then kills whatever it left running. If ctx
// ends first, the program is asked to stop. The error is nil if it exits with 0,
// even then.
func (p Process) Run(ctx context.Context) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	cmd := exec.Command(p.Args[0], p.Args[1:]...)
	cmd.Env = p.Env
	var streams pipes
	defer streams.close()
	cmd.Stdin, cmd.Stdout, cmd.Stderr = streams.from(p.Stdin), streams.to(p.Stdout), streams.to(p.Stderr)
	if streams.err != nil {
		return streams.err
	}
	group, err := startGroup(cmd)
	if err != nil {
		return explainStart(cmd.Path, err)
	}
	defer group.end()
	exited := make(chan error, 1)
	go func() { exited <- cmd.Wait() }()
	select {
	case err := <-exited:
		return err
	case <-ctx.Done():
		group.askToStop()
	}
	select {
	case err := <-exited:
		return err
	case <-time.After(p.Grace):
		group.kill()
		return <-exited
	}
}

// explainStart adds the usual cause to the system's words for a script that cannot start.
func explainStart(path string, err error) error {
	switch _, missing := os.Stat(path); {
	case errors.Is(err, syscall.ENOEXEC):
		return fmt.Errorf("%w; a script needs a first line such as #!/bin/sh", err)
	case errors.Is(err, fs.ErrNotExist) && missing == nil:
		return fmt.Errorf("%w; the file exists, so its #! line names a missing interpreter or ends in CRLF", err)
	}
	return err
}

// pipes connects a program's streams. With those of package exec, Wait would
// also wait for every grandchild that holds one open.
type pipes struct {
	theirs, ours []*os.File
	copying      sync.WaitGroup
	err          error
}

func (p *pipes) from(source io.Reader) io.Reader {
	// Outside the terminal's own process group, reading from it would stop the program.
	if file, ok := source.(*os.File); source == nil || ok && !term.IsTerminal(int(file.Fd())) {
		return source
	}
	r, w, err := os.Pipe()
	if p.err = errors.Join(p.err, err); err != nil {
		return nil
	}
	p.theirs, p.ours = append(p.theirs, r), append(p.ours, w)
	go func() {
		_, _ = io.Copy(w, source) // the program need not read its input
		_ = w.Close()
	}()
	return r
}

func (p *pipes) to(sink io.Writer) io.Writer {
	if _, ok := sink.(*os.File); ok || sink == nil {
		return sink
	}
	r, w, err := os.Pipe()
	if p.err = errors.Join(p.err, err); err != nil {
		return nil
	}
	p.theirs, p.ours = append(p.theirs, w), append(p.ours, r)
	p.copying.Go(func() { _, _ = io.Copy(sink, r) })
	return w
}

func (p *pipes) close() {
	closeAll(p.theirs)
	giveUp := time.AfterFunc(drainTime, func() { closeAll(p.ours) })
	p.copying.Wait()
	giveUp.Stop()
	closeAll(p.ours)
}

func closeAll(files []*os.File) {
	for _, file := range files {
		_ = file.Close()
	}
}
