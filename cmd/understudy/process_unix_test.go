//go:build unix

package main

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The child and its own child hold a named pipe open, so its end proves that both are gone.
func TestNoProcessOutlivesTheCommand(t *testing.T) {
	for name, test := range map[string]struct {
		command, then string
		signal        os.Signal
		status        int
	}{
		"the child exits":      {"run", "exit", nil, exitFailed},
		"run is interrupted":   {"run", "wait", os.Interrupt, exitFailed},
		"run is killed":        {"run", "wait", os.Kill, -1},
		"sweep is terminated":  {"sweep", "wait", syscall.SIGTERM, exitFailed},
		"sweep is killed":      {"sweep", "wait", os.Kill, -1},
		"record is terminated": {"record", "wait", syscall.SIGTERM, exitFailed},
		"record is killed":     {"record", "wait", os.Kill, -1},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			pipe := filepath.Join(dir, "pipe")
			require.NoError(t, syscall.Mkfifo(pipe, 0o600))
			args := []string{test.command, "testdata/common/add.yaml"}
			if test.command == "record" {
				args = []string{test.command, filepath.Join(dir, "c.txtar"), "--upstream", "http://127.0.0.1:0"}
			}
			// The pause lets the command tell its watchdog about the new group.
			script := `exec >"$0"; sleep 0.5; (trap '' TERM; echo started; exec sleep 3600) & ` + test.then
			cmd := exec.Command("understudy", append(args, "--", "sh", "-c", script, pipe)...)
			cmd.Env = append(os.Environ(), "TMPDIR="+dir)
			require.NoError(t, cmd.Start())

			held, err := os.Open(pipe)
			require.NoError(t, err)
			defer func() { _ = held.Close() }()
			if test.signal != nil {
				_, err = bufio.NewReader(held).ReadString('\n')
				require.NoError(t, err)
				require.NoError(t, cmd.Process.Signal(test.signal))
			}
			_, err = io.ReadAll(held)
			require.NoError(t, err)
			_ = cmd.Wait()
			assert.Equal(t, test.status, cmd.ProcessState.ExitCode())
		})
	}
}
