package scenario

import (
	"testing"

	"github.com/understudy/understudy/mockprovider"
	"github.com/understudy/understudy/recorder"
)

// Run puts the agent through the scenario once, and fails t unless all holds.
// If agent is nil, the scenario's own runs.
func (s Scenario) Run(t *testing.T, agent Agent) {
	t.Helper()
	agent, err := s.agentOr(agent)
	if err != nil {
		t.Fatal(err)
	}
	env := &Env{}
	if s.Cassette != "" {
		env.model = recorder.New(s.reporter(t), append([]recorder.Option{recorder.WithPath(s.Cassette)}, s.RecorderOptions...)...)
	} else {
		env.model = mockprovider.New(s.reporter(t), s.Script, s.MockOptions...)
	}
	if result := s.checkedRun(t.Context(), agent, env); result.Err != nil {
		t.Error(s.worded(result.Err))
	}
}
