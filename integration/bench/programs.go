package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"

	"github.com/stretchr/testify/require"
)

const (
	commandPackage = "github.com/understudy/understudy/cmd/understudy"
	benchPackage   = "github.com/understudy/understudy/integration/bench"
)

// programs holds the binaries that sections share.
type programs struct{ dir string }

// program builds a main package as for a release, once, in its own module.
func (b *bench) program(pkg string) string {
	binary := filepath.Join(b.programs.dir, path.Base(pkg))
	if _, err := os.Stat(binary); err != nil {
		build := exec.Command("go", "build", "-o", binary, ".")
		build.Dir, build.Env = b.folderOf(pkg), append(os.Environ(), "CGO_ENABLED=0")
		b.output(build)
	}
	return binary
}

func (b *bench) folderOf(pkg string) string {
	return strings.TrimSpace(b.output(exec.Command("go", "list", "-e", "-find", "-f", "{{.Dir}}", pkg)))
}

func (b *bench) output(cmd *exec.Cmd) string {
	output, err := outputOf(cmd, 0)
	require.NoError(b, err)
	return output
}

// outputOf runs cmd, which must exit with the status.
func outputOf(cmd *exec.Cmd, status int) (string, error) {
	var stderr strings.Builder
	cmd.Stderr = &stderr
	output, err := cmd.Output()
	if cmd.ProcessState.ExitCode() != status {
		return "", errors.Join(fmt.Errorf("%s did not exit with %d: %s%.2000s", cmd, status, stderr.String(), output), err)
	}
	return string(output), nil
}

// file writes a file for this section, and returns its path.
func (b *bench) file(name, content string) string {
	path := filepath.Join(b.TempDir(), name)
	require.NoError(b, os.WriteFile(path, []byte(content), 0o600))
	return path
}
