package scenarios_test

import (
	"testing"

	"github.com/understudy/understudy/scenario"
)

func TestScenarios(t *testing.T) {
	scenario.RunDir(t, ".", nil) // or your own agent, in place of the built-in loop
}
