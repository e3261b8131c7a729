package demo

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/understudy/understudy/llm"
	"github.com/understudy/understudy/mockprovider"
)

func says(text string) mockprovider.Script {
	return mockprovider.Script{mockprovider.OnAny().Say(text)}
}

func greet(ctx context.Context, model Model, out io.Writer) error {
	resp, err := model.Generate(ctx, llm.Request{Messages: []llm.Message{llm.UserMessage("Hi")}}, nil)
	fmt.Fprint(out, resp.Message.Text(), " ", len(model.Transcript().Steps))
	return err
}

func TestOfflineByDefault(t *testing.T) {
	t.Setenv("LLM_MODEL", "")
	var out strings.Builder
	require.NoError(t, run(says("scripted\x1b[2J"), greet, &out))
	assert.Regexp(t, `^scripted\S+ 1$`, out.String())
	assert.NotContains(t, out.String(), "\x1b")
}

func TestLiveWhenAModelIsNamed(t *testing.T) {
	upstream := mockprovider.New(t, says("live"))
	t.Setenv("LLM_MODEL", "anthropic/claude-sonnet-4-5")
	t.Setenv("LLM_API_KEY", "made-up-key")
	t.Setenv("LLM_BASE_URL", upstream.URL())
	var out strings.Builder
	require.NoError(t, run(says("scripted"), greet, &out))
	assert.Equal(t, "live 1", out.String())
}

func TestReportsTheExampleAndTheScript(t *testing.T) {
	t.Setenv("LLM_MODEL", "")
	gaveUp := errors.New("gave up")
	err := run(says("unused"), func(context.Context, Model, io.Writer) error { return gaveUp }, io.Discard)
	require.ErrorIs(t, err, gaveUp)
	assert.ErrorContains(t, err, "OnAny")
}
