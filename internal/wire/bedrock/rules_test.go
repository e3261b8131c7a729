package bedrock_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/understudy/understudy/internal/wire"
	"github.com/understudy/understudy/internal/wire/bedrock"
	"github.com/understudy/understudy/internal/wire/wiretest"
)

var converse = bedrock.New()

const (
	claudeModel = "us.anthropic.claude-sonnet-4-5-20250929-v1:0"
	novaModel   = "us.amazon.nova-2-lite-v1:0"
	words       = `{"text":"Go on."}`
)

func user(blocks ...string) string {
	return `{"role":"user","content":[` + strings.Join(blocks, ",") + `]}`
}

func model(blocks ...string) string {
	return `{"role":"assistant","content":[` + strings.Join(blocks, ",") + `]}`
}

func use(id string) string { return `{"toolUse":{"toolUseId":"` + id + `","name":"f","input":{}}}` }

func result(id string, content ...string) string {
	return `{"toolResult":{"toolUseId":"` + id + `","content":[` + strings.Join(content, ",") + `]}}`
}

func thought(text, signature string) string {
	return `{"reasoningContent":{"reasoningText":{"text":"` + text + `","signature":"` + signature + `"}}}`
}

func TestRulesHoldLaterInAConversation(t *testing.T) {
	for name, c := range map[string]struct {
		messages  []string
		want      string
		allModels bool
	}{
		"results spread out": {[]string{model(use("a"), use("b")), user(result("a")), user(result("b"))}, "tool-use-without-result at messages[4].content", false},
		"wrong id":           {[]string{model(use("a")), user(result("b"))}, "tool-use-without-result at messages[4].content", false},
		"closing call":       {[]string{model(use("a"))}, "tool-use-without-result at messages[3].content", false},
		"blank text":         {[]string{user(`{"cachePoint":{}}`, `{"text":""}`)}, "blank-text at messages[3].content[1]", false},
		"json list":          {[]string{model(use("a")), user(result("a", words, `{"json":[]}`))}, "tool-result-json-not-object at messages[4].content[0].toolResult.content[1].json", false},
		"silent error":       {[]string{model(use("a")), user(`{"toolResult":{"toolUseId":"a","status":"error"}}`)}, "error-result-empty at messages[4].content[0].toolResult", false},
		"edited thinking":    {[]string{model(thought("b", wire.Sign("a")), words), user(words)}, "invalid-thinking-signature at messages[3].content[0]", false},
		"result twice":       {[]string{model(use("a")), user(result("a"), result("a"))}, "tool-result-without-use at messages[4].content", true},
		"tool role":          {[]string{`{"role":"tool","content":[]}`}, "required-fields at messages[3].role", true},
		"string content":     {[]string{`{"role":"user","content":"Hi"}`}, "required-fields at messages[3].content", true},

		"text beside results": {messages: []string{model(use("a"), use("b.c:0")), user(words, result("b.c:0"), result("a", `{"json":{}}`))}},
		"split model turn":    {messages: []string{model(use("a")), model(words), user(result("a"))}},
		"newline":             {messages: []string{model(`{"text":"\n"}`, words), user(words)}},
		"server tool":         {messages: []string{model(`{"toolUse":{"toolUseId":"s","type":"server_tool_use"}}`, result("s")), user(words)}},
		"signatures":          {messages: []string{model(thought("a", wire.Sign("a")), thought("b", "real")), user(words)}},
	} {
		t.Run(name, func(t *testing.T) {
			history := append([]string{user(words), model(use("first")), user(result("first"))}, c.messages...)
			body := `{"toolConfig":{},"messages":[` + strings.Join(history, ",") + `]}`
			assert.Equal(t, c.want, wiretest.Verdict(converse, wiretest.Post(t, "/model/"+claudeModel+"/converse", body)))
			if !c.allModels {
				c.want = ""
			}
			assert.Equal(t, c.want, wiretest.Verdict(converse, wiretest.Post(t, "/model/"+novaModel+"/converse-stream", body)))
		})
	}
}

func TestOnlyAStoredPromptNeedsNoMessages(t *testing.T) {
	assert.Equal(t, "required-fields at messages", wiretest.Verdict(converse, wiretest.Post(t, "/model/m/converse", `{}`)))
	assert.Empty(t, wiretest.Verdict(converse, wiretest.Post(t, "/model/arn:aws:bedrock:r:1:prompt%2FP/converse", `{}`)))
}
