package scenario

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/understudy/understudy/internal/testfake"
	"github.com/understudy/understudy/mockprovider"
)

func TestAMockReportsToATestInTheScenariosOwnTerms(t *testing.T) {
	for fromFile, want := range map[bool]string{true: `add "optional: true"`, false: "mark it Optional"} {
		fake := testfake.Run(t, func(t *testfake.T) {
			mockprovider.New(Scenario{fromFile: fromFile}.reporter(t), mockprovider.Script{mockprovider.OnAny().Say("Hi")})
		})
		assert.True(t, fake.Failed())
		assert.Contains(t, fake.Logged(), want)
	}
}
