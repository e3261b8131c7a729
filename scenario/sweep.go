package scenario

import (
	"errors"
	"sync/atomic"
	"testing"

	"github.com/understudy/understudy/internal/display"
	"github.com/understudy/understudy/internal/sweep"
)

// Sweep runs the agent cleanly, and then once for each fault at every model call
// and every stream event, each as a subtest. If agent is nil, the scenario's own
// runs. In every run the agent must:
//
//   - end, without a panic and within a budget of requests;
//   - send only requests that the provider would accept;
//   - return an error, or the clean run's answer;
//   - return once it is cancelled, which is how every stall ends;
//   - run no tool more often, or with other arguments, than in the clean run, if
//     its tools report to [Env.Ran];
//   - keep its history, or a part or a summary of it, when it asks again.
//
// Runs happen in virtual time, where the date is 1 January 2000, unless
// [WithRealTime] is given or the agent connects to [Env.URL].
//
// A panic in a goroutine that the agent started cannot be caught, and ends the
// test binary. The goroutine's header in the crash then names the case.
func (s Scenario) Sweep(t *testing.T, agent Agent, opts ...SweepOption) {
	t.Helper()
	config := newSweepConfig(opts)
	player, plan, err := s.planFor(t, agent, config)
	if err != nil {
		t.Fatalf("sweep: %v", err)
	}
	var stuck atomic.Bool
	report := config.tryAll(t.Context(), plan, func(c sweep.Case) (result SweepCase, ran bool) {
		if stuck.Load() {
			return result, false // every later case would wait as long, for the same reason
		}
		t.Run(c.Name(), func(t *testing.T) {
			t.Log("sweeping", c.Name())
			verdict := plan.Try(t.Context(), player(t), c)
			result, ran = config.describe(verdict), true
			switch {
			case result.Failed():
				stuck.CompareAndSwap(false, verdict.Cause == sweep.NotRun)
				t.Errorf("%s: %s", result.Cause, display.Line(result.Detail, 300))
			case result.Missed:
				t.Skip("this run made its calls in another order than the clean run, so the fault did not fit")
			}
		})
		return result, ran
	})
	report.repeat = func(name string) string { return display.GoTestCommand(t.Name() + "/" + name) }
	if err := report.Err(); err != nil {
		t.Error(err)
	} else {
		t.Log(report)
	}
}

// planFor makes the clean runs, in virtual time if the agent allows it, and
// returns how to play a case in its own subtest.
func (s Scenario) planFor(t *testing.T, agent Agent, config *sweepConfig) (func(*testing.T) sweep.Player, *sweep.Plan, error) {
	if !config.realTime {
		var wantedURL atomic.Bool
		subject, err := s.subject(agent, sweep.VirtualClock, &wantedURL)
		if err != nil {
			return nil, nil, err
		}
		player := func(t *testing.T) sweep.Player { return labelled(inVirtualTime(t, subject.Play, config.timeout)) }
		virtual := *config
		virtual.criteria.Virtual = true
		plan, err := s.plan(t.Context(), player(t), &virtual)
		if err == nil || !wantedURL.Load() || errors.Is(err, errStuck) {
			return player, plan, err
		}
	}
	subject, err := s.subject(agent, sweep.RealClock(config.timeout), nil)
	if err != nil {
		return nil, nil, err
	}
	player := func(*testing.T) sweep.Player { return labelled(subject.Play) }
	plan, err := s.plan(t.Context(), player(t), config)
	return player, plan, err
}
