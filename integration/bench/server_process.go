package main

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/understudy/understudy/internal/jsonx"
)

// A server is a program that gives one reply to every chat request.
type server struct {
	name    string
	command func(port string) *exec.Cmd
}

// servers returns us, aimock and the floor, set up to answer as in the exchange.
func (b *bench) servers(reply string, sample exchange) []server {
	ours, floorProgram := b.program(commandPackage), b.program(benchPackage+"/floor")
	theirs := filepath.Join(b.folderOf(benchPackage), "aimock", "node_modules", "@copilotkit", "aimock", "dist", "cli.js")
	_, err := os.Stat(theirs)
	require.NoError(b, err, "aimock is not installed; make bench installs it")
	script := b.file("script.yaml", fmt.Sprintf("script:\n  - any: true\n    say: %s\n", jsonx.Quote(reply)))
	fixtures := b.file("fixtures.json", fmt.Sprintf(`{"fixtures":[{"match":{},"response":{"content":%s}}]}`, jsonx.Quote(reply)))
	canned := b.file("response", sample.response)
	return []server{
		{us, func(port string) *exec.Cmd { return exec.Command(ours, "serve", script, "--port", port) }},
		{aimock, func(port string) *exec.Cmd {
			return exec.Command("node", theirs, "--host", "127.0.0.1", "--port", port, "--fixtures", fixtures, "--latency", "0", "--chunk-size", "8", "--log-level", "silent")
		}},
		{floor, func(port string) *exec.Cmd {
			return exec.Command(floorProgram, "127.0.0.1:"+port, sample.header.Get("Content-Type"), canned)
		}},
	}
}

// A process is a running server.
type process struct {
	cmd     *exec.Cmd
	url     string
	client  *http.Client
	exited  atomic.Bool
	waiting sync.WaitGroup
	started time.Duration // from the launch to the first reply
}

// launch starts the server on a free port, and asks it until it listens.
func (b *bench) launch(s server, first exchange, check func([]byte) error) *process {
	const patience, pause = 30 * time.Second, 200 * time.Microsecond
	free, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(b, err)
	require.NoError(b, free.Close())
	_, port, _ := strings.Cut(free.Addr().String(), ":")
	p := &process{cmd: s.command(port), url: "http://" + free.Addr().String(), client: &http.Client{Transport: &http.Transport{}}}
	first = conversation{first}.at(p.url)[0]
	var stderr strings.Builder
	p.cmd.Stderr = &stderr
	began := time.Now()
	require.NoError(b, p.cmd.Start())
	p.waiting.Go(func() {
		_ = p.cmd.Wait()
		p.exited.Store(true)
	})
	b.Cleanup(p.stop)
	for err = syscall.ECONNREFUSED; errors.Is(err, syscall.ECONNREFUSED) && !p.exited.Load() && time.Since(began) < patience; {
		time.Sleep(pause)
		err = first.ask(p.client, check)
	}
	p.started = time.Since(began)
	if err != nil {
		p.stop()
		b.Fatalf("%s: %v\n%s", s.name, err, stderr.String())
	}
	return p
}

func (p *process) stop() {
	p.client.CloseIdleConnections()
	_ = p.cmd.Process.Kill() // it may have been stopped already
	p.waiting.Wait()
}

func (p *process) cpu() time.Duration { return processCPU(p.cmd.Process.Pid) }

func (p *process) memory() int { return peakMemory(p.cmd.Process.Pid) }
