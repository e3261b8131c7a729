package main

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/understudy/understudy/loop"
)

func TestWorkloadsHaveTheStatedSizes(t *testing.T) {
	b := &bench{T: t}
	c := b.traffic(workload{steps: 3, streamed: true})
	require.Len(t, c, 3)
	tools := gjson.GetBytes(c[2].body, "tools").Array()
	require.Len(t, tools, 20)
	assert.InEpsilon(t, 500, len(tools[0].Raw), 0.05)
	assert.InEpsilon(t, 2048, len(gjson.GetBytes(c[2].body, "messages.4.content").Str), 0.05)
	assert.InEpsilon(t, 100, strings.Count(c[1].response, "\n\n"), 0.05)

	history := b.traffic(growingHistory)
	assert.InEpsilon(t, 200_000, len(history[len(history)-1].body), 0.05)
}

func TestContendersMustGiveTheRightAnswers(t *testing.T) {
	b := &bench{T: t}
	c := b.traffic(small)
	wrong := c.edited(replacing(prompt, prompt))
	wrong[1].response += " "
	for _, tape := range []tape{b.recorded(b.ourTape(), c), b.recorded(b.vcrTape(), c)} {
		require.NoError(t, tape.replaying(c).run(), tape.name)
		require.ErrorContains(t, tape.replaying(wrong).run(), "request 2: the response is", tape.name)
		require.Error(t, tape.replaying(c.edited(replacing(prompt, "Hello."))).run(), tape.name)
	}
	require.NoError(t, mocking(small.script(), c).run())
	require.Error(t, mocking(small.script(), wrong).run())
	assert.ErrorContains(t, workload{steps: 4}.onSDK(t.Context())(&http.Client{Transport: c.canned()()}), "the answer is")
}

func TestAServersStreamMustBeWholeAndAsFinelyCut(t *testing.T) {
	b := &bench{T: t}
	stream := b.oneRequest(shortReply, loop.WithStreaming())[0].response
	events := strings.Count(stream, "\n\n")
	require.NoError(t, says(shortReply, events)([]byte(stream)))
	require.ErrorContains(t, says("Other.", events)([]byte(stream)), "the reply")
	require.ErrorContains(t, says(shortReply, 100)([]byte(stream)), "the number of events")
	assert.ErrorContains(t, says(shortReply, events)([]byte(strings.TrimSuffix(stream, "data: [DONE]\n\n"))), "the last event")
}

func TestRatiosCompareTurnByTurn(t *testing.T) {
	assert.InDelta(t, 2, series{20, 40, 900}.over(series{10, 20, 10}), 1e-9)
	assert.Equal(t, "40.0 ns", series{20, 900, 40}.String())
}

func TestTable(t *testing.T) {
	rows := table{{"Size", "Target"}}
	rows.add(size(1_234_567), atLeast(3, 3))
	rows.add(duration(12_340), atMost(1.1, 1.2))
	rows.add(duration(0), atLeast(3, ratio(1, 0)))
	assert.Equal(t, `| Size    | Target        |
|---------|---------------|
| 1.23 MB | ≥ 3: met      |
| 12.3 µs | ≤ 1.1: MISSED |
| -       |               |
`, rows.String())
}
