package cassette_test

import (
	"bytes"
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/understudy/understudy/internal/corpus"
	"github.com/understudy/understudy/internal/redact"
	"github.com/understudy/understudy/internal/wire"
	"github.com/understudy/understudy/recorder/cassette"
)

func fromCorpus(t *testing.T, conversation corpus.Conversation) *cassette.Cassette {
	c := &cassette.Cassette{Source: conversation.Name}
	for _, e := range conversation.Exchanges {
		req, err := e.Routable().HTTPRequest()
		require.NoError(t, err)
		response := cassette.Response{Status: e.Response.Status, Header: e.Response.Headers.HTTP()}
		if body := e.Response.Body(); len(body) > 0 {
			framing := wire.DetectFraming(body[0], response.Header.Get("Content-Type"), wire.Whole)
			response.Streamed = framing != wire.Whole
			response.Pieces = framing.Split(string(body))
		}
		c.Exchanges = append(c.Exchanges, cassette.Exchange{
			Request:  cassette.Request{Method: req.Method, URL: req.URL, Header: req.Header, Raw: string(e.Request.Body())},
			Response: response,
		})
	}
	return c
}

func TestRealTrafficRoundTrips(t *testing.T) {
	for _, conversation := range corpus.Conversations(t) {
		t.Run(conversation.Name, func(t *testing.T) {
			c := fromCorpus(t, conversation)
			data := c.Marshal()
			for _, file := range [][]byte{data, append([]byte("\uFEFF"), bytes.ReplaceAll(data, []byte("\n"), []byte("\r\n"))...)} {
				got, err := cassette.Parse("c", file)
				require.NoError(t, err)
				require.Len(t, got.Exchanges, len(c.Exchanges))
				for i, want := range c.Exchanges {
					e := got.Exchanges[i]
					require.Equal(t, want.Response, e.Response)
					require.Equal(t, want.Request.URL, e.Request.URL)
					require.Equal(t, want.Request.Header, e.Request.Header)
					if e.Request.JSON != nil {
						require.JSONEq(t, want.Request.Raw, e.Request.Body())
					} else {
						require.Equal(t, want.Request.Raw, e.Request.Body())
					}
				}
			}
		})
	}
}

// The sources removed their credentials, so whatever changes is a false alarm.
func TestRedactionLeavesRealTrafficAlone(t *testing.T) {
	for _, conversation := range corpus.Conversations(t) {
		c, err := cassette.Parse("c", fromCorpus(t, conversation).Marshal())
		require.NoError(t, err)
		findings := redact.New(redact.Options{}).Find(c.Exchanges)
		if strings.Contains(conversation.Name, "responses-mcp-server-tool") { // made-up credentials for the server
			findings = slices.DeleteFunc(findings, func(f redact.Finding) bool { return strings.HasPrefix(f.Kind, "credential in the field") })
		}
		assert.Empty(t, findings, conversation.Name)
	}
}

func TestForeignFilesGiveTheirAnswerKeys(t *testing.T) {
	data, err := os.ReadFile(corpus.Path(t, "traffic", "foreign", "index.json"))
	require.NoError(t, err)
	var index []struct{ Format, Original, Conversation string }
	require.NoError(t, json.Unmarshal(data, &index))
	require.NotEmpty(t, index)
	for _, file := range index {
		t.Run(file.Original, func(t *testing.T) {
			imported, err := cassette.Import(corpus.Path(t, "traffic", file.Original))
			require.NoError(t, err)
			c, err := cassette.Parse("imported", imported.Marshal())
			require.NoError(t, err)
			assert.Contains(t, strings.ReplaceAll(strings.ToLower(c.Source), " ", "-"), file.Format)
			assert.Empty(t, redact.New(redact.Options{}).Find(c.Exchanges))

			key := corpus.Load(t, strings.TrimSuffix(strings.TrimPrefix(file.Conversation, "conversations/"), ".json"))
			steps := c.Transcript().Steps
			require.Len(t, steps, len(key.Exchanges))
			for i, want := range key.Exchanges {
				got := c.Exchanges[i]
				assert.Equal(t, want.Response.Status, got.Response.Status)
				assertSameBody(t, string(want.Request.Body()), got.Request.Body())
				assertSameBody(t, string(want.Response.Body()), strings.Join(got.Response.Pieces, ""))
				require.Equal(t, want.Dialect, steps[i].Dialect)
				if want.Want == nil || want.Want.ErrorStatus != 0 {
					continue
				}
				assert.Equal(t, want.Want.Text, steps[i].Text())
				calls := steps[i].ToolCalls()
				require.Len(t, calls, len(want.Want.ToolCalls))
				for j, call := range want.Want.ToolCalls {
					assert.Equal(t, call.Name, calls[j].Name)
					assert.JSONEq(t, string(call.Arguments), string(calls[j].Arguments))
				}
			}
		})
	}
}

func assertSameBody(t *testing.T, want, got string) {
	if json.Valid([]byte(want)) {
		assert.JSONEq(t, want, got)
	} else {
		assert.Equal(t, want, got)
	}
}

func TestSecretsSplitAcrossRealEvents(t *testing.T) {
	// The middle of a text spans many deltas.
	middle := func(s string) string { return string([]rune(s)[3:23]) }
	checked := 0
	for _, conversation := range corpus.Conversations(t) {
		c, err := cassette.Parse("c", fromCorpus(t, conversation).Marshal())
		require.NoError(t, err)
		for i, step := range c.Transcript().Steps {
			if !step.Streamed || !step.Replied() || len([]rune(step.Text())) < 30 {
				continue
			}
			secret := middle(step.Text())
			clean := cassette.Cassette{Exchanges: redact.New(redact.Options{Values: []string{secret}}).Exchanges(c.Exchanges[i : i+1])}
			assert.Equal(t, strings.ReplaceAll(step.Text(), secret, redact.Placeholder), clean.Transcript().Steps[0].Text(), conversation.Name)
			assert.Len(t, clean.Exchanges[0].Response.Pieces, len(c.Exchanges[i].Response.Pieces))
			checked++
		}
	}
	assert.Greater(t, checked, 50)
}
