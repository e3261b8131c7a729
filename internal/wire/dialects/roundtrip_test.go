package dialects_test

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/understudy/understudy/internal/wire"
	"github.com/understudy/understudy/internal/wire/dialects"
	"github.com/understudy/understudy/llm"
)

// TestMain fixes rapid's seed. The command line can still choose another.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

func TestConversationsRoundTrip(t *testing.T) {
	forEachDialect(t, func(t *testing.T, name llm.Dialect) {
		rapid.Check(t, func(t *rapid.T) {
			d, req := fresh(name), drawOpening(t, name)
			for range rapid.IntRange(1, 4).Draw(t, "turns") {
				r := sendAccepted(t, d, req)
				got := d.DecodeRequest(r)
				require.Equal(t, req.Model, got.Model)
				require.Equal(t, req.System, got.System)
				require.Equal(t, toolLines(req.Tools), toolLines(got.Tools))
				require.Equal(t, gistOf(req.Messages), gistOf(got.Messages))

				reply := replyRoundTrip(t, d, r, drawReply(t, req.Model), len(req.Messages))
				req.Messages = append(req.Messages, reply, drawAnswer(t, reply))
			}
		})
	})
}

func TestHistoryFromOtherDialectsIsAccepted(t *testing.T) {
	forEachDialect(t, func(t *testing.T, name llm.Dialect) {
		rapid.Check(t, func(t *rapid.T) {
			set, req := dialects.New(), drawOpening(t, name)
			for range rapid.IntRange(1, 4).Draw(t, "turns") {
				source := set.Named(llm.Dialect(rapid.SampledFrom(set.Names()).Draw(t, "source")))
				asked := greeting(source.Name())
				asked.Model = rapid.SampledFrom(models[source.Name()]).Draw(t, "source model")
				reply := replyRoundTrip(t, source, send(t, source, asked, false), drawReply(t, asked.Model), len(req.Messages))
				req.Messages = append(req.Messages, reply, drawAnswer(t, reply))
			}
			d := set.Named(name)
			want, got := gistOf(req.Messages), gistOf(d.DecodeRequest(sendAccepted(t, d, req)).Messages)
			require.Equal(t, want, got)
		})
	})
}

func sendAccepted(t *rapid.T, d wire.Dialect, req llm.Request) *wire.Request {
	r := send(t, d, req, rapid.Bool().Draw(t, "stream"))
	detected := dialects.New().Detect(r)
	require.NotNil(t, detected, r.URL)
	require.Equal(t, d.Name(), detected.Name())
	id, breach := firstBreach(d, r)
	require.Nil(t, breach, "%s refuses %s", id, r.Body)
	return r
}

// replyRoundTrip returns the message that a client reads when the mock says resp.
func replyRoundTrip(t *rapid.T, d wire.Dialect, r *wire.Request, resp llm.Response, turn int) llm.Message {
	style := anyStyle.Draw(t, "style")
	style.Seed = style.Seed<<8 + uint64(turn) // ids must differ between turns
	reply := d.EncodeResponse(r, resp, style)
	body := bodyOf(reply)

	var shown strings.Builder
	got, failure := receive(d, r, reply, body, func(event llm.Event) {
		if event.Kind == llm.EventText {
			shown.WriteString(event.Text)
		}
	})
	require.Nil(t, failure, body)
	require.Equal(t, resp.Message.Text(), got.Message.Text(), body)
	require.Equal(t, resp.Message.Text(), shown.String(), "the text events")
	require.Equal(t, callLines(resp.Message.ToolCalls()), callLines(got.Message.ToolCalls()), body)
	require.Equal(t, resp.Stop, got.Stop, body)
	require.Equal(t, resp.Usage.InputTokens, got.Usage.InputTokens, body)
	require.Equal(t, resp.Usage.OutputTokens, got.Usage.OutputTokens, body)
	if hidesThinking := d.Name() == llm.OpenAIChat || d.Name() == llm.OpenAIResponses; !hidesThinking || thinkingOf(got.Message) != "" {
		require.Equal(t, thinkingOf(resp.Message), thinkingOf(got.Message), body)
	}
	return got.Message
}

func thinkingOf(message llm.Message) string {
	var text strings.Builder
	for _, thinking := range llm.PartsOf[llm.Thinking](message) {
		text.WriteString(thinking.Text)
	}
	return text.String()
}

func toolLines(tools []llm.Tool) []string {
	var lines []string
	for _, tool := range tools {
		lines = append(lines, fmt.Sprintln(tool.Name, tool.Description, tool.Schema.Canonical()))
	}
	return lines
}

// A gist is what every dialect keeps of a conversation. They differ in how they
// group messages, order a turn's parts and join its texts.
type gist struct {
	User, Model    string
	Calls, Results []string
	Media          []llm.Media
}

func gistOf(messages []llm.Message) gist {
	g := gist{Calls: callLines(llm.PartsOf[llm.ToolCall](messages...)), Media: llm.PartsOf[llm.Media](messages...)}
	var user, model strings.Builder
	for _, message := range messages {
		if message.Role == llm.RoleAssistant {
			model.WriteString(message.Text())
		} else {
			user.WriteString(message.Text())
		}
	}
	unjoin := strings.NewReplacer("ž\n\na", "ža", "ž\na", "ža")
	g.User, g.Model = unjoin.Replace(user.String()), unjoin.Replace(model.String())
	for _, result := range llm.PartsOf[llm.ToolResult](messages...) {
		g.Results = append(g.Results, fmt.Sprint(result.IsError, " ", llm.JSON(wire.UnflaggedContent(result)).Canonical()))
	}
	return g
}
