package scenario

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/understudy/understudy/internal/sweep"
	"github.com/understudy/understudy/mockprovider"
)

// Survey is [Scenario.Sweep] outside a test, and so in real time. The error says
// why the sweep could not be made; what it found is in the report.
func (s Scenario) Survey(ctx context.Context, agent Agent, opts ...SweepOption) (SweepReport, error) {
	config := newSweepConfig(opts)
	subject, err := s.subject(agent, sweep.RealClock(config.timeout), nil)
	if err != nil {
		return SweepReport{}, err
	}
	plan, err := s.plan(ctx, subject.Play, config)
	if err != nil {
		return SweepReport{}, err
	}
	report := config.tryAll(ctx, plan, func(c sweep.Case) (SweepCase, bool) {
		return config.describe(plan.Try(ctx, subject.Play, c)), true
	})
	return report, context.Cause(ctx)
}

// subject joins the scenario and the agent for the engine. wantedURL is set in virtual time.
func (s Scenario) subject(agent Agent, clock sweep.Clock, wantedURL *atomic.Bool) (sweep.Subject, error) {
	agent, err := s.agentOr(agent)
	if err != nil {
		return sweep.Subject{}, err
	}
	if s.Cassette != "" {
		if s.Script, err = scriptFromCassette(s.Cassette); err != nil {
			return sweep.Subject{}, err
		}
	}
	converse := func(ctx context.Context, mock *mockprovider.Mock, notes *sweep.Notes, clean bool) {
		env := &Env{model: mock, wantedURL: wantedURL, probe: func(tool sweep.ToolRun) {
			notes.Note(func(r *sweep.Run) { r.Tools = append(r.Tools, tool) })
		}}
		if clean {
			result := s.checkedRun(ctx, agent, env)
			notes.Note(func(r *sweep.Run) { r.Answers, r.Checks = result.Answers, result.Err })
			return
		}
		err := s.converse(ctx, agent, env, func(_ int, answer string) {
			notes.Note(func(r *sweep.Run) { r.Answers = append(r.Answers, answer) })
		})
		notes.Note(func(r *sweep.Run) { r.Err = err })
	}
	return sweep.Subject{Script: s.Script, Options: s.MockOptions, Clock: clock, Converse: converse}, nil
}

func (s Scenario) plan(ctx context.Context, play sweep.Player, config *sweepConfig) (*sweep.Plan, error) {
	criteria := config.criteria
	criteria.CheckAnswer = s.answerCheck
	for _, turn := range s.turns() {
		criteria.Prompts = append(criteria.Prompts, turn.Prompt)
	}
	plan, err := sweep.Prepare(ctx, play, criteria)
	return plan, s.worded(err)
}

// tryAll runs the plan's cases. try reports false for a case that it left out.
func (c *sweepConfig) tryAll(ctx context.Context, plan *sweep.Plan, try func(sweep.Case) (SweepCase, bool)) SweepReport {
	cases := make([]SweepCase, len(plan.Cases))
	var group errgroup.Group
	group.SetLimit(c.parallel)
	var mu sync.Mutex
	done := 0
	for i, planned := range plan.Cases {
		group.Go(func() error {
			if ctx.Err() != nil {
				return nil // the caller reports the cancellation
			}
			tried, ok := try(planned)
			mu.Lock()
			defer mu.Unlock()
			if ok && ctx.Err() == nil {
				cases[i] = tried
			}
			if done++; c.progress != nil {
				c.progress(done, len(cases))
			}
			return nil
		})
	}
	_ = group.Wait() // no case returns an error
	report := SweepReport{Cases: slices.DeleteFunc(cases, func(c SweepCase) bool { return c.Name == "" })}
	for _, known := range c.known {
		if !slices.ContainsFunc(report.Cases, known.covers) && len(report.Cases) == len(plan.Cases) {
			report.mended = append(report.mended, known)
		}
	}
	return report
}

func (c *sweepConfig) describe(v sweep.Verdict) SweepCase {
	tried := SweepCase{
		Name: v.Case.Name(), Fault: v.Case.Kind(), Cause: string(v.Cause), Detail: v.Detail,
		Trajectory: trajectory(v.Outline, nil), Missed: v.Missed,
	}
	tried.Known = slices.ContainsFunc(c.known, func(known knownFailure) bool { return known.covers(tried) })
	return tried
}
