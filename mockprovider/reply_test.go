package mockprovider_test

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/understudy/understudy/llm"
	. "github.com/understudy/understudy/mockprovider" //nolint:revive // scripts read as users write them
)

func TestReferences(t *testing.T) {
	const object = `{"id":9007199254740993,"tags":["a","b"],"note":"say \"${user}\"","none":null}`
	on := OnResult("f")
	for _, test := range []struct {
		rule         Rule
		result, want string
	}{
		{on.Say("${result}"), "plain text", "plain text"},
		{on.Say("${result}!"), `"quoted"`, "quoted!"},
		{on.Say("${result.id} ${result.tags.1} ${result.tags.#} ${args.n} ${user}"), object, "9007199254740993 b 2 1 go"},
		{on.Say("${result.note}"), object, `say "${user}"`},
		{on.Say("$${result} costs $5"), object, "${result} costs $5"},
		{on.Call("f", llm.Args{"v": "${result.id}", "w": "${result.none}"}), object, `<f{"v":9007199254740993,"w":null}>`},
		{on.Call("f", llm.Args{"v": []llm.Args{{"w": "${result.tags}"}}}), object, `<f{"v":[{"w":["a","b"]}]}>`},
		{on.Call("f", llm.Args{"${user}": "#${result.note}", "z": "$${x}"}), object, `<f{"${user}":"#say \"${user}\"","z":"${x}"}>`},
		{on.Call("f", llm.Args{"v": "${result}"}), "two\nlines", `<f{"v":"two\nlines"}>`},
		{on.Call("f", llm.Args{"v": "${result.{id}}"}), object, `<f{"v":{"id":9007199254740993}}>`},
		{on.SayJSON(struct {
			N string `json:"n"`
		}{"${args.n}"}), object, `{"n":1}`},
	} {
		eachDialect(t, func(t *testing.T, dialect llm.Dialect) {
			c := newChat(New(t, Script{OnUser("").Call("f", llm.Args{"n": 1}), test.rule}, WithDialect(dialect)), "f")
			_, _ = c.say("go")
			assert.Equal(t, test.want, brief(c.answer(test.result)))
		})
	}
}

func TestAMissingPathFailsTheTest(t *testing.T) {
	for result, want := range map[string]string{
		`{"ident":1}`: `${result.id} has no value: the result of f has no "id": {"ident":1}`,
		"!boom":       `${result.id} has no value: the error from f is not JSON: "boom"`,
	} {
		m := open(t, Script{OnUser("").Call("f", nil), OnResult("f").Say("${result.id}")})
		c := newChat(m, "f")
		_, _ = c.say("go")
		_, err := c.answer(result)
		require.Error(t, err)
		assert.ErrorContains(t, m.Close(), want)
	}
}

func FuzzReferences(f *testing.F) {
	f.Add("${result.a.#(b>1)#} $${x} ${user}", `{"a":[{"b":2}]}`)
	f.Add(`"\${args`, "text")
	f.Fuzz(func(t *testing.T, text, result string) {
		m, err := Open(Script{OnUser("").Call("f", nil), OnResult("f").Say(text).Call("f", llm.Args{text: text})})
		if err != nil {
			return
		}
		c := newChat(m, "f")
		_, _ = c.say("go")
		_, _ = c.answer(result)
		if err := m.Close(); err != nil {
			assert.NotContains(t, err.Error(), "panicked")
		}
	})
}

func TestRepliesKeepTheirOrderUsageAndStop(t *testing.T) {
	usage := llm.Usage{InputTokens: 50, OutputTokens: 7, CachedTokens: 20}
	m := New(t, Script{OnAny().Think("hm").Call("f", nil).Say("between").Call("f", llm.Args{"n": 2}).Usage(usage).Stop(llm.StopPause)})
	resp, err := newChat(m, "f").streamed().say("go")
	require.NoError(t, err)
	require.Len(t, resp.Message.Parts, 4)
	assert.NotEmpty(t, resp.Message.Parts[0].(llm.Thinking).Signature)
	assert.Equal(t, "between", resp.Message.Parts[2].(llm.Text).Text)
	assert.NotEqual(t, resp.Message.ToolCalls()[0].ID, resp.Message.ToolCalls()[1].ID)
	assert.Equal(t, usage, resp.Usage)
	assert.Equal(t, llm.StopPause, resp.Stop)
}

func TestARefusalIsNoAnswer(t *testing.T) {
	for _, dialect := range []llm.Dialect{llm.OpenAIChat, llm.OpenAIResponses, llm.Anthropic} {
		resp, err := newChat(New(t, Script{OnAny().Refuse("No.")}, WithDialect(dialect))).say("go")
		require.NoError(t, err)
		assert.Equal(t, llm.StopRefusal, resp.Stop, dialect)
	}
}

func TestComputedReplies(t *testing.T) {
	m := open(t, Script{OnAny().Compute(func(req llm.Request) (llm.Response, error) {
		switch text := req.Latest().Text; text {
		case "busy":
			return llm.Response{}, &llm.Error{Kind: llm.KindOverloaded}
		case "mistake":
			return llm.Response{}, errors.New("my mistake")
		case "panic":
			panic("my panic")
		default:
			return llm.Response{Message: llm.AssistantMessage("${user} " + text)}, nil
		}
	})})
	assert.Equal(t, "${user} hi", brief(newChat(m).say("hi")))
	assert.Contains(t, brief(newChat(m).say("busy")), "HTTP 529")
	_, _ = newChat(m).say("mistake")
	_, _ = newChat(m).say("panic")
	assert.ErrorContains(t, m.Close(), "cannot answer request 3\n  my mistake")
	assert.ErrorContains(t, m.Close(), "request 4 panicked: my panic")
	assert.NotContains(t, m.Close().Error(), "request 2")
}

func TestImpossibleRepliesFailTheTest(t *testing.T) {
	tools := []llm.Tool{
		{Name: "render", Schema: `{"type":"object","properties":{"id":{"type":"integer"}},"required":["id"]}`},
		{Name: "save", Schema: `{"type":"object"}`},
	}
	good := llm.Args{"id": 1}
	format := &llm.Format{Name: "answer", Schema: `{"type":"object","properties":{"n":{"type":"integer"}},"required":["n"],"additionalProperties":false}`}
	for want, test := range map[string]struct {
		rule    Rule
		request llm.Request
	}{
		`it calls "query", which the request does not offer (offered: render, save)`: {OnAny().Call("query", nil), llm.Request{}},
		`missing properties: ["id"]`: {OnAny().Call("render", nil), llm.Request{}},
		`want "integer"`:             {OnAny().Call("render", llm.Args{"id": "1"}), llm.Request{}},
		"forbids calls":              {OnAny().Call("render", good), llm.Request{ToolChoice: llm.ToolChoice{Mode: llm.ChoiceNone}}},
		"allows only save":           {OnAny().Call("render", good), llm.Request{ToolChoice: llm.ToolChoice{Mode: llm.ChoiceRequired, Names: []string{"save"}}}},
		"requires a call":            {OnAny().Say("hi"), llm.Request{ToolChoice: llm.ToolChoice{Mode: llm.ChoiceRequired}}},
		"turns parallel calls off":   {OnAny().Call("save", nil).Call("save", nil), llm.Request{ToolChoice: llm.ToolChoice{OneCall: true}}},
		"format: not valid JSON":     {OnAny().Say("hi"), llm.Request{Format: &llm.Format{}}},
		"response format: /prop":     {OnAny().SayJSON(llm.Args{"n": "x"}), llm.Request{Format: format}},
	} {
		test.request.Tools = tools
		m := open(t, Script{test.rule}, WithDialect(llm.OpenAIChat))
		_, err := (&chat{model: m, request: test.request}).say("go")
		require.Error(t, err, want)
		failure, _ := errors.AsType[*Failure](m.Close())
		assert.Equal(t, FailureScript, failure.Kind)
		assert.Contains(t, failure.Message, want)

		_, err = (&chat{model: New(t, Script{test.rule.WrongOnPurpose()}, WithDialect(llm.OpenAIChat)), request: test.request}).say("go")
		assert.NoError(t, err, want)
	}
}

func TestASchemaThatCannotBeUsedRefusesNothing(t *testing.T) {
	for _, schema := range []llm.JSON{`{"type":"object","$ref":"#"}`, `{"type":"object","properties":{"a":{"$ref":"https://example.invalid/a.json"}}}`} {
		c := &chat{model: New(t, Script{OnAny().Call("f", llm.Args{"a": 1})}), request: llm.Request{Tools: []llm.Tool{{Name: "f", Schema: schema}}}}
		assert.Equal(t, `<f{"a":1}>`, brief(c.say("go")))
	}
}
