package scenario

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/pprof"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/understudy/understudy/internal/sweep"
)

var errStuck = errors.New("virtual time stood still")

// leftoverWait is how long a finished run may hold up the next one while its
// leftover goroutines come to rest.
const leftoverWait = 50 * time.Millisecond

// startSignals starts the runtime's signal handling outside any bubble. If an
// agent were the first to ask for signals, as Genkit does, the process would crash.
var startSignals = sync.OnceFunc(func() {
	_, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	stop()
})

// inVirtualTime plays each trial in a synctest bubble, with a real-time watchdog.
func inVirtualTime(t *testing.T, play sweep.Player, timeout time.Duration) sweep.Player {
	type played struct {
		run sweep.Run
		err error
	}
	startSignals()
	return func(_ context.Context, trial sweep.Trial) (sweep.Run, error) {
		result, exited := make(chan played, 2), make(chan struct{})
		go func() {
			defer close(exited)
			defer func() {
				// synctest panics if goroutines are left over. That comes after the result, and is no failure.
				if cause := recover(); cause != nil {
					result <- played{err: fmt.Errorf("synctest: %v", cause)}
				}
			}()
			synctest.Test(t, func(*testing.T) {
				// The bubble needs a context of its own, or waiting on it would stop the clock.
				run, err := play(context.Background(), trial)
				result <- played{run, err}
			})
		}()
		select {
		case p := <-result:
			select {
			case <-exited:
			case <-time.After(leftoverWait):
			}
			return p.run, p.err
		case <-time.After(timeout):
			return sweep.Run{}, fmt.Errorf("%w: the run %s did not end within %s of real time\n"+
				"The agent spins, or waits for real I/O or for something made outside the run. If it needs that, pass scenario.WithRealTime()",
				errStuck, trial.Name, timeout)
		}
	}
}

// showLabels makes a crash print its goroutine's labels. A test's log is lost
// in a crash, so nothing else can say which case was running.
var showLabels = sync.OnceFunc(func() {
	_ = os.Setenv("GODEBUG", strings.TrimSuffix("tracebacklabels=1,"+os.Getenv("GODEBUG"), ","))
})

// labelled marks every goroutine of a run with the name of its case.
func labelled(play sweep.Player) sweep.Player {
	showLabels()
	return func(ctx context.Context, trial sweep.Trial) (run sweep.Run, err error) {
		pprof.Do(ctx, pprof.Labels("sweep case", trial.Name), func(ctx context.Context) { run, err = play(ctx, trial) })
		return run, err
	}
}
