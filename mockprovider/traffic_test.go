package mockprovider_test

import (
	"bytes"
	"fmt"
	"net/http"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/understudy/understudy/internal/corpus"
	"github.com/understudy/understudy/internal/wire"
	"github.com/understudy/understudy/internal/wire/dialects"
	"github.com/understudy/understudy/llm"
	. "github.com/understudy/understudy/mockprovider" //nolint:revive // scripts read as users write them
)

// rightlyRefused names the recorded 200s that the mock must not let pass.
var rightlyRefused = map[string]string{
	// The recording lacks its last brace.
	"bedrock-converse/pydantic-bedrock-other-parameters-86bc 0": "not a JSON object",
	// The response that it continues was not recorded.
	"openai-responses/genai-openairesponses-thinking-genstream-tools-squareroot-2-97e2 0": "unknown-previous-response",
	// The real model broke its request's terms.
	"anthropic/pydantic-tool-search-eval-anthropic-3e44 4":                             "break the schema",
	"bedrock-converse/pydantic-bedrock-structured-output-54df 1":                       "requires a call",
	"gemini/pydantic-multimodal-content-uploaded-file-document-google-gemini3-a541 0":  "break the schema",
	"gemini/pydantic-multimodal-content-uploaded-file-video-google-gemini3-12f8 0":     "break the schema",
	"gemini/pydantic-multimodal-direct-uploaded-file-video-google-gemini3-a3e2 0":      "break the schema",
	"openai-chat/genai-togetherai-pro-thinking-genstream-tools-toolbias-canada-f1a8 0": "break the schema",
}

func TestRealConversationsPlayOnTheMock(t *testing.T) {
	for _, conversation := range corpus.Conversations(t) {
		var (
			reply   llm.Response
			broken  *llm.Error
			failure *Failure
		)
		m := open(t, Script{OnAny().Compute(func(llm.Request) (llm.Response, error) { return reply, nil }).Optional()},
			WithFailureHook(func(f *Failure) { failure = f }))
		for i, e := range conversation.Exchanges {
			if reply, broken = recordedReply(e); broken != nil || e.Response.Status != http.StatusOK {
				continue
			}
			req, err := e.Routable().HTTPRequest()
			require.NoError(t, err)
			failure = nil
			resp, err := m.Client().Do(req)
			require.NoError(t, err)
			require.NoError(t, resp.Body.Close())
			name := fmt.Sprint(conversation.Name, " ", i)
			if want, ok := rightlyRefused[name]; ok {
				assert.ErrorContains(t, failure, want, name)
			} else if failure != nil { // only uploads and other vendors' APIs are beyond the mock
				assert.True(t, e.Dialect == llm.Other && failure.Kind == FailureUnmatched, "%s: %v", name, failure)
			}
		}
	}
}

func recordedReply(e corpus.Exchange) (llm.Response, *llm.Error) {
	d := dialects.New().Named(e.Dialect)
	if d == nil {
		return llm.Response{Message: llm.AssistantMessage("ok")}, nil
	}
	reply, broken := wire.ReadResponse(d, wire.Received{Status: e.Response.Status, Header: e.Response.Headers.HTTP(), Body: bytes.NewReader(e.Response.Body())}, nil)
	reply.Message.Parts = slices.DeleteFunc(reply.Message.Parts, func(part llm.Part) bool {
		_, isMedia := part.(llm.Media)
		return isMedia
	})
	return reply, broken
}
