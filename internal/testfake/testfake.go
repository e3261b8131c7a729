// Package testfake stands in for *testing.T, so that a test can check that
// another test fails, and how.
package testfake

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
)

// A T records what a test reports. Methods that it does not define, such as
// TempDir, go to the real test.
type T struct {
	testing.TB

	mu              sync.Mutex
	log             []string
	cleanups        []func()
	failed, skipped bool
}

// Run runs test and then its cleanups, and returns what it reported.
func Run(tb testing.TB, test func(t *T)) *T {
	t := &T{TB: tb}
	t.call(func() { test(t) })
	for len(t.cleanups) > 0 {
		last := len(t.cleanups) - 1
		cleanup := t.cleanups[last]
		t.cleanups = t.cleanups[:last]
		t.call(cleanup)
	}
	return t
}

// call gives f a goroutine of its own, which FailNow and SkipNow can end.
func (t *T) call(f func()) {
	var running sync.WaitGroup
	running.Go(f)
	running.Wait()
}

// Logged returns all that the test wrote.
func (t *T) Logged() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return strings.Join(slices.Clone(t.log), "\n")
}

func (t *T) update(change func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	change()
}

//revive:disable:exported These are the methods of testing.TB.

func (t *T) Helper()                           {}
func (t *T) Cleanup(f func())                  { t.update(func() { t.cleanups = append(t.cleanups, f) }) }
func (t *T) Log(args ...any)                   { t.update(func() { t.log = append(t.log, fmt.Sprint(args...)) }) }
func (t *T) Logf(format string, args ...any)   { t.Log(fmt.Sprintf(format, args...)) }
func (t *T) Fail()                             { t.update(func() { t.failed = true }) }
func (t *T) FailNow()                          { t.Fail(); runtime.Goexit() }
func (t *T) Error(args ...any)                 { t.Log(args...); t.Fail() }
func (t *T) Errorf(format string, args ...any) { t.Logf(format, args...); t.Fail() }
func (t *T) Fatal(args ...any)                 { t.Log(args...); t.FailNow() }
func (t *T) Fatalf(format string, args ...any) { t.Logf(format, args...); t.FailNow() }
func (t *T) SkipNow()                          { t.update(func() { t.skipped = true }); runtime.Goexit() }
func (t *T) Skip(args ...any)                  { t.Log(args...); t.SkipNow() }
func (t *T) Skipf(format string, args ...any)  { t.Logf(format, args...); t.SkipNow() }

func (t *T) Failed() (failed bool) {
	t.update(func() { failed = t.failed })
	return failed
}

func (t *T) Skipped() (skipped bool) {
	t.update(func() { skipped = t.skipped })
	return skipped
}
