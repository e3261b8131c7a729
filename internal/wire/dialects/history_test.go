package dialects_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/understudy/understudy/internal/jsondoc"
	"github.com/understudy/understudy/internal/wire/dialects"
	"github.com/understudy/understudy/internal/wire/wiretest"
	"github.com/understudy/understudy/llm"
)

func TestStepsShareTheirHistoryAndBranchesKeepTheirOwn(t *testing.T) {
	var pool jsondoc.Pool
	var exchanges []dialects.Exchange
	histories := []string{"a", "ab", "xy", "abc", "abcd", "abce", "ab", "abf", "abfg"}
	for _, history := range histories {
		var messages []string
		for _, text := range history {
			messages = append(messages, `{"role":"user","content":"`+string(text)+`"}`)
		}
		r := wiretest.Post(t, "https://api.openai.com/v1/chat/completions", "{}")
		var err error
		r.Body, err = pool.Parse([]byte(`{"model":"m","messages":[` + strings.Join(messages, ",") + `]}`))
		require.NoError(t, err)
		exchanges = append(exchanges, dialects.Exchange{Request: *r})
	}
	steps := dialects.Transcript(exchanges).Steps
	_ = append(steps[3].Request.Messages, llm.UserMessage("!"))
	for i, step := range steps {
		got := ""
		for _, message := range step.Request.Messages {
			got += message.Text()
		}
		assert.Equal(t, histories[i], got)
	}
	assert.Same(t, &steps[3].Request.Messages[0], &steps[4].Request.Messages[0])
}
