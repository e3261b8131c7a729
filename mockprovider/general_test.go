package mockprovider_test

import (
	"cmp"
	"errors"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/understudy/understudy/internal/corpus"
	"github.com/understudy/understudy/internal/wire"
	"github.com/understudy/understudy/llm"
	. "github.com/understudy/understudy/mockprovider" //nolint:revive // scripts read as users write them
)

// A variation rewrites a contract case without changing what the provider makes of it.
type variation struct {
	except []string // the rules that it would change, by the end of their ids
	apply  func(d llm.Dialect, path string, body llm.JSON) (string, llm.JSON)
}

var variations = map[string]variation{
	"streamed":     {[]string{"stream-options-without-stream"}, streamedCase},
	"hosted":       {[]string{"unknown-schema-keyword", "gemini/array-schema-without-items", "tools-with-json-mime-type"}, hostedCase},
	"snake case":   {nil, snakeCase},
	"later turn":   {[]string{"system-role-first", "call-without-user-turn"}, padded(true)},
	"earlier turn": {[]string{"prefill-unsupported", "missing-thought-signature"}, padded(false)},
	"second tool":  {nil, secondTool},
	"nested":       {[]string{"schema-top-level-combinator"}, nestedSchemas},
}

func TestEveryContractCaseIsAGeneralRule(t *testing.T) {
	hosts := map[llm.Dialect]string{llm.OpenAIChat: "https://api.openai.com", llm.OpenAIResponses: "https://api.openai.com"}
	for _, c := range corpus.Cases(t) {
		for name, v := range variations {
			if slices.ContainsFunc(v.except, func(end string) bool { return strings.HasSuffix(c.ID, end) }) {
				continue
			}
			send := func(body llm.JSON) (status int, rule string) {
				m, varied := open(t, anything), c
				varied.Path, body = v.apply(c.Dialect, c.Path, body)
				require.True(t, body.Valid(), body)
				req, err := varied.HTTPRequest(cmp.Or(hosts[c.Dialect], "https://gateway.example/prefix"), string(body))
				require.NoError(t, err)
				resp, err := m.Client().Do(req)
				require.NoError(t, err)
				require.NoError(t, resp.Body.Close())
				if failure, ok := errors.AsType[*Failure](m.Close()); ok {
					rule = failure.Rule
				}
				return resp.StatusCode, rule
			}
			status, rule := send(c.Good)
			assert.Equal(t, http.StatusOK, status, "%s, %s: refused by %s", c.ID, name, rule)
			status, rule = send(c.Bad)
			assert.Equal(t, c.Status, status, "%s, %s", c.ID, name)
			assert.Equal(t, c.ID, rule, name)
		}
	}
}

func streamedCase(d llm.Dialect, path string, body llm.JSON) (string, llm.JSON) {
	switch d {
	case llm.Gemini:
		return strings.Replace(path, ":generateContent", ":streamGenerateContent?alt=sse", 1), body
	case llm.BedrockConverse:
		return path + "-stream", body
	default:
		return path, wire.SetMember(body, "stream", "true")
	}
}

func hostedCase(d llm.Dialect, path string, body llm.JSON) (string, llm.JSON) {
	model := gjson.Get(string(body), "model").Str
	switch d {
	case llm.Anthropic:
		return "/model/us.anthropic." + model + "-v1%3A0/invoke", wire.SetMember(wire.SetMember(body, "model", "null"), "anthropic_version", `"bedrock-2023-05-31"`)
	case llm.OpenAIChat:
		return "/openai/deployments/" + model + "/chat/completions?api-version=1", body
	case llm.OpenAIResponses:
		return "/openai" + path, body
	default:
		return strings.Replace(path, "/v1beta/models", "/v1/publishers/google/models", 1), body
	}
}

var (
	objectKey = regexp.MustCompile(`"\w+"\s*:`)
	capital   = regexp.MustCompile(`[A-Z]`)
)

func snakeCase(d llm.Dialect, path string, body llm.JSON) (string, llm.JSON) {
	if d != llm.Gemini {
		return path, body
	}
	return path, llm.JSON(objectKey.ReplaceAllStringFunc(string(body), func(key string) string {
		return strings.ToLower(capital.ReplaceAllString(key, "_$0"))
	}))
}

// padded puts a sound turn before the conversation, or after it.
func padded(before bool) func(llm.Dialect, string, llm.JSON) (string, llm.JSON) {
	return func(d llm.Dialect, path string, body llm.JSON) (string, llm.JSON) {
		key, user, model := "messages", `{"role":"user","content":"a"}`, `{"role":"assistant","content":"b"}`
		switch d {
		case llm.OpenAIResponses:
			key = "input"
		case llm.Gemini:
			key, user, model = "contents", `{"role":"user","parts":[{"text":"a"}]}`, `{"role":"model","parts":[{"text":"b"}]}`
		case llm.BedrockConverse:
			user, model = `{"role":"user","content":[{"text":"a"}]}`, `{"role":"assistant","content":[{"text":"b"}]}`
		default:
		}
		if before {
			return path, surround(body, key, user+","+model+",", "")
		}
		return path, surround(body, key, "", ","+model+","+user)
	}
}

func secondTool(d llm.Dialect, path string, body llm.JSON) (string, llm.JSON) {
	return path, surround(body, "tools", map[llm.Dialect]string{
		llm.Anthropic:       `{"name":"first","input_schema":{"type":"object"}},`,
		llm.OpenAIChat:      `{"type":"function","function":{"name":"first"}},`,
		llm.OpenAIResponses: `{"type":"function","name":"first"},`,
		llm.Gemini:          `{"functionDeclarations":[{"name":"first"}]},`,
	}[d], "")
}

// nestedSchemas moves each function's parameters below a property, an array and a choice.
func nestedSchemas(d llm.Dialect, path string, body llm.JSON) (string, llm.JSON) {
	closed := `"additionalProperties":false,`
	if d == llm.Gemini {
		closed = ""
	}
	for _, at := range []string{"tools.0.parameters", "tools.0.function.parameters", "tools.0.functionDeclarations.0.parameters"} {
		if schema := gjson.Get(string(body), at); schema.IsObject() {
			body = llm.JSON(strings.Replace(string(body), schema.Raw,
				`{"type":"object",`+closed+`"required":["a"],"properties":{"a":{"type":"array","items":{"anyOf":[{"type":"string"},`+schema.Raw+`]}}}}`, 1))
		}
	}
	return path, body
}

// surround adds items to both ends of a list that has some.
func surround(body llm.JSON, key, first, last string) llm.JSON {
	list := gjson.Get(string(body), key)
	if !list.IsArray() || len(list.Array()) == 0 {
		return body
	}
	return wire.SetMember(body, key, llm.JSON("["+first+list.Raw[1:len(list.Raw)-1]+last+"]"))
}
