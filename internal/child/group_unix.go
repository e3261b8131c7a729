//go:build unix

package child

import (
	"fmt"
	"io"
	"os/exec"
	"syscall"
)

// watchdogScript kills a process group when its input ends. The system ends
// that input however this process dies, SIGKILL included.
const watchdogScript = `read group || exit; read never; kill -s KILL -- "-$group"`

// A group is a program with all its descendants.
type group struct {
	leader   int
	watchdog *exec.Cmd // nil on a system with no shell
	lifeline io.WriteCloser
}

func startGroup(cmd *exec.Cmd) (*group, error) {
	g := &group{watchdog: exec.Command("/bin/sh", "-c", watchdogScript)}
	// In a group of its own, it survives a signal sent to all of ours.
	g.watchdog.SysProcAttr, g.watchdog.Env = &syscall.SysProcAttr{Setpgid: true}, []string{}
	var err error
	if g.lifeline, err = g.watchdog.StdinPipe(); err != nil {
		return nil, err
	}
	if g.watchdog.Start() != nil {
		g.watchdog = nil
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := cmd.Start(); err != nil {
		g.dismissWatchdog()
		return nil, err
	}
	g.leader = cmd.Process.Pid
	_, _ = fmt.Fprintln(g.lifeline, g.leader)
	return g, nil
}

func (g *group) askToStop() { _ = syscall.Kill(-g.leader, syscall.SIGTERM) }

func (g *group) kill() { _ = syscall.Kill(-g.leader, syscall.SIGKILL) }

func (g *group) end() {
	g.kill()
	g.dismissWatchdog()
}

func (g *group) dismissWatchdog() {
	if g.watchdog != nil {
		_ = g.watchdog.Process.Kill()
		_ = g.watchdog.Wait()
	}
}
