package mockprovider_test

import (
	"errors"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/understudy/understudy/internal/corpus"
	"github.com/understudy/understudy/llm"
	. "github.com/understudy/understudy/mockprovider" //nolint:revive // scripts read as users write them
)

const orphanResult = `{"model":"m","messages":[{"role":"user","content":"hi"},{"role":"tool","tool_call_id":"a","content":"x"}]}`

var anything = Script{OnAny().Say("ok").Optional().WrongOnPurpose()}

func TestEveryContractCaseOverLoopback(t *testing.T) {
	cases := corpus.Cases(t)
	require.Len(t, cases, 60)
	for _, c := range cases {
		t.Run(c.ID, func(t *testing.T) {
			send := func(body llm.JSON) (*http.Response, error) {
				m := open(t, anything)
				req, err := c.HTTPRequest(m.URL(), string(body))
				require.NoError(t, err)
				resp, err := http.DefaultClient.Do(req)
				require.NoError(t, err)
				_, _ = io.Copy(io.Discard, resp.Body)
				return resp, m.Close()
			}
			resp, err := send(c.Good)
			assert.Equal(t, 200, resp.StatusCode)
			require.NoError(t, err)

			resp, err = send(c.Bad)
			assert.Equal(t, c.Status, resp.StatusCode)
			assert.Equal(t, "contract", resp.Header.Get("X-Understudy-Error"))
			assert.ErrorContains(t, err, "would be refused by the real provider")
		})
	}
}

func TestARefusalNamesRulePlaceAndFix(t *testing.T) {
	m := open(t, anything)
	resp, body := post(t, m.Client(), chatURL, orphanResult)
	assert.Equal(t, 400, resp.StatusCode)
	assert.Contains(t, body, `"invalid_request_error"`)
	failure, _ := errors.AsType[*Failure](m.Close())
	assert.Equal(t, "openai-chat/tool-result-without-call", failure.Rule)
	assert.Regexp(t, `(?s)^request 1 would be refused.*rule: .*place: +messages\[1\].*provider: .*fix: +\w`, failure.Message)
}

func TestOpenAIRulesHoldOnlyForItsHostsAndTheMock(t *testing.T) {
	m := open(t, anything)
	for url, want := range map[string]int{
		chatURL: 400,
		"https://x.openai.azure.com/openai/deployments/d/chat/completions?api-version=1": 400,
		m.URL() + "/chat/completions":                  400,
		"http://localhost:11434/v1/chat/completions":   200,
		"https://api.deepseek.com/v1/chat/completions": 200,
	} {
		resp, _ := post(t, m.Client(), url, orphanResult)
		assert.Equal(t, want, resp.StatusCode, url)
	}
}

func TestRulesCanBeSwitchedOffOrExpected(t *testing.T) {
	const rule = "openai-chat/tool-result-without-call"
	for want, options := range map[int][]Option{200: {WithoutRule(rule), WithoutAnyRule()}, 400: {WithExpectedRefusal(rule)}} {
		for _, option := range options {
			resp, _ := post(t, New(t, anything, option).Client(), chatURL, orphanResult)
			assert.Equal(t, want, resp.StatusCode)
		}
	}
	other := open(t, anything, WithoutRule("openai-chat/null-content"))
	post(t, other.Client(), chatURL, orphanResult)
	assert.ErrorContains(t, other.Close(), rule)
	assert.ErrorContains(t, open(t, anything, WithExpectedRefusal(rule)).Close(), "a refusal was expected")
}

func TestThinkingMustComeBackUnchangedOrNotAtAll(t *testing.T) {
	script := Script{OnUser("").Think("plan").Call("f", nil), OnResult("f").Say("done").Optional()}
	for name, test := range map[string]struct {
		edit     func(llm.Thinking) string
		refused  bool
		cameBack int
	}{
		"unchanged":       {func(p llm.Thinking) string { return thinkingBlock(p.Text, p.Signature) }, false, 1},
		"left out":        {func(llm.Thinking) string { return "" }, false, 0},
		"edited":          {func(p llm.Thinking) string { return thinkingBlock("other", p.Signature) }, true, 1},
		"empty signature": {func(p llm.Thinking) string { return thinkingBlock(p.Text, "") }, true, 1},
	} {
		m := open(t, script)
		first, err := newChat(m, "f").say("go")
		require.NoError(t, err)
		resp, body := post(t, m.Client(), anthropicURL, `{"model":"m","max_tokens":9,"messages":[{"role":"user","content":"go"},{"role":"assistant","content":[`+
			test.edit(first.Message.Parts[0].(llm.Thinking))+`{"type":"tool_use","id":"a","name":"f","input":{}}]},`+
			`{"role":"user","content":[{"type":"tool_result","tool_use_id":"a","content":"x"}]}]}`)
		assert.Equal(t, test.refused, resp.StatusCode == http.StatusBadRequest && strings.Contains(body, "signature"), name)
		assert.Equal(t, test.refused, m.Close() != nil, name)
		assert.Len(t, llm.PartsOf[llm.Thinking](m.Transcript().Steps[1].Request.Messages...), test.cameBack, name)
	}
}

func thinkingBlock(text, signature string) string {
	return `{"type":"thinking","thinking":"` + text + `","signature":"` + signature + `"},`
}
