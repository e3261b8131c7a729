package main

import (
	"bufio"
	"errors"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestMain(m *testing.M) {
	_ = os.Setenv("GORACE", "atexit_sleep_ms=0") // or each process takes a second to exit
	testscript.Main(m, map[string]func(){"understudy": main, "agent": agentMain})
}

// TestScripts runs testdata/script. Each script starts with the files of testdata/common.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script",
		Setup: func(env *testscript.Env) error {
			env.Setenv("GORACE", os.Getenv("GORACE"))
			env.Values[serversKey{}] = map[string]*server{}
			return os.CopyFS(env.WorkDir, os.DirFS("testdata/common"))
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "start": start, "interrupt": interrupt, "fetch": fetch},
	})
}

// exits STATUS ARG... runs understudy, and expects that status.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	expectStatus(ts, args[0], ts.Exec("understudy", args[1:]...))
}

func expectStatus(ts *testscript.TestScript, want string, err error) {
	status := 0
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		status, err = exit.ExitCode(), nil
	}
	if ts.Check(err); strconv.Itoa(status) != want {
		ts.Fatalf("exit status %d, want %s", status, want)
	}
}

type serversKey struct{}

type server struct {
	cmd    *exec.Cmd
	stderr strings.Builder
}

// launch starts understudy, and returns the first line of its output.
func (s *server) launch(dir string, args ...string) (string, error) {
	s.cmd = exec.Command("understudy", args...)
	s.cmd.Dir, s.cmd.Stderr = dir, &s.stderr
	s.cmd.Env = append(os.Environ(), "TMPDIR="+dir)
	stdout, err := s.cmd.StdoutPipe()
	if err == nil {
		err = s.cmd.Start()
	}
	if err != nil {
		return "", err
	}
	line, err := bufio.NewReader(stdout).ReadString('\n')
	if err != nil {
		err = errors.Join(s.cmd.Wait(), errors.New(s.stderr.String()))
	}
	return strings.TrimSpace(line), err
}

func (s *server) interrupt() error {
	return errors.Join(s.cmd.Process.Signal(os.Interrupt), s.cmd.Wait())
}

func (s *server) kill() {
	_ = s.cmd.Process.Kill()
	_ = s.cmd.Wait()
}

// start NAME ARG... starts understudy, and puts its first line in $NAME.
func start(ts *testscript.TestScript, _ bool, args []string) {
	s := new(server)
	line, err := s.launch(ts.MkAbs("."), args[1:]...)
	ts.Check(err)
	ts.Defer(s.kill)
	ts.Setenv(args[0], line)
	ts.Value(serversKey{}).(map[string]*server)[args[0]] = s
}

// interrupt NAME STATUS ends what start started, and expects that status.
func interrupt(ts *testscript.TestScript, _ bool, args []string) {
	s := ts.Value(serversKey{}).(map[string]*server)[args[0]]
	err := s.interrupt()
	_, _ = io.WriteString(ts.Stderr(), s.stderr.String())
	expectStatus(ts, args[1], err)
}

// fetch STATUS URL [FILE] sends a GET, or a POST of the file, and prints the body.
func fetch(ts *testscript.TestScript, _ bool, args []string) {
	method, body := http.MethodGet, ""
	if len(args) > 2 {
		method, body = http.MethodPost, ts.ReadFile(args[2])
	}
	req, err := http.NewRequest(method, args[1], strings.NewReader(body))
	ts.Check(err)
	req.Header.Set("Content-Type", "application/json")
	resp, err := http.DefaultClient.Do(req)
	ts.Check(err)
	_, err = io.Copy(ts.Stdout(), resp.Body)
	if ts.Check(errors.Join(err, resp.Body.Close())); strconv.Itoa(resp.StatusCode) != args[0] {
		ts.Fatalf("status %d, want %s", resp.StatusCode, args[0])
	}
}

func TestTheLinkersVersionComesFirst(t *testing.T) {
	assert.NotEmpty(t, buildVersion())
	version = "v1.2.3"
	defer func() { version = "" }()
	assert.Equal(t, "v1.2.3", buildVersion())
}

func TestTheManualNamesEveryFlag(t *testing.T) {
	manual, err := os.ReadFile(filepath.Join("..", "..", "docs", "command.md"))
	require.NoError(t, err)
	for _, command := range newParser().Model.Children {
		assert.Contains(t, string(manual), "understudy "+command.Name)
		for _, flag := range command.Flags {
			assert.Contains(t, string(manual), "`--"+flag.Name)
		}
	}
}
