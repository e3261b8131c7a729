package mockprovider_test

import (
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/understudy/understudy/llm"
	"github.com/understudy/understudy/mockprovider"
)

func TestRulesThatShareAStartStayApart(t *testing.T) {
	say := func(rule mockprovider.Rule, turns int) (said []string) {
		mock := mockprovider.New(t, mockprovider.Script{rule})
		for range turns {
			resp, err := mock.Generate(t.Context(), llm.Request{Messages: []llm.Message{llm.UserMessage("hi")}}, nil)
			require.NoError(t, err)
			said = append(said, resp.Message.Text())
		}
		return said
	}
	start := mockprovider.OnAny().Say("a").Then().Say("b").Then().Say("c").Then().Say("1").Say("2").Say("3")
	left, right := start.Say("L").Then().Say("x"), start.Say("R").Then().Say("y")
	assert.Equal(t, []string{"a", "b", "c", "123L", "x"}, say(left, 5))
	assert.Equal(t, []string{"a", "b", "c", "123R", "y"}, say(right, 5))
	assert.Equal(t, []string{"a", "b", "c", "123"}, say(start, 4))
}

func TestALongRuleIsBuiltInLinearSpace(t *testing.T) {
	const length = 5000
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	sequence := mockprovider.OnAny().Say("a")
	calls := sequence
	for range length {
		sequence, calls = sequence.Then().Say("b"), calls.Call("f", nil)
	}
	runtime.ReadMemStats(&after)
	require.NoError(t, mockprovider.Script{sequence, calls}.Validate())
	assert.Less(t, int(after.TotalAlloc-before.TotalAlloc), length*4000)
}
