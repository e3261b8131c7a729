package view_test

import (
	"encoding/json"
	"errors"
	"html"
	"io"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/sebdah/goldie/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/understudy/understudy/internal/corpus"
	"github.com/understudy/understudy/internal/jsonx"
	"github.com/understudy/understudy/internal/match"
	"github.com/understudy/understudy/internal/view"
	"github.com/understudy/understudy/recorder/cassette"
)

// example loads a conversation that was recorded against the mock.
func example(t *testing.T, name string) view.Recording {
	c, err := cassette.Load("testdata/" + name)
	require.NoError(t, err)
	return view.Recording{Name: name, Cassette: c}
}

func TestGoldens(t *testing.T) {
	before, after := example(t, "orders.txtar"), example(t, "orders-changed.txtar")
	styles := regexp.MustCompile(`(?s)<style>.*</style>`)
	for _, f := range formats {
		golden := goldie.New(t, goldie.WithNameSuffix("."+string(f)))
		golden.Assert(t, "show", []byte(styles.ReplaceAllString(show(t, after, f), "<style></style>")))
		golden.Assert(t, "diff", []byte(styles.ReplaceAllString(diff(t, before, after, f), "<style></style>")))
	}
}

func TestJSONIsTheTranscript(t *testing.T) {
	r := example(t, "orders.txtar")
	want, err := json.Marshal(r.Cassette.Transcript())
	require.NoError(t, err)
	assert.JSONEq(t, string(want), show(t, r, view.JSON))
}

func TestColourAddsOnlyColour(t *testing.T) {
	before, after := example(t, "orders.txtar"), example(t, "orders-changed.txtar")
	var out strings.Builder
	require.NoError(t, view.Show(&out, after, view.Text, true))
	_, err := view.Diff(&out, before, after, match.Volatile{}, view.Text, true)
	require.NoError(t, err)
	assert.Contains(t, out.String(), "\x1b[32m+ ")
	assert.Equal(t, show(t, after, view.Text)+diff(t, before, after, view.Text), regexp.MustCompile("\x1b\\[\\d+m").ReplaceAllString(out.String(), ""))
}

type fullDisk struct{}

var errFull = errors.New("the disk is full")

func (fullDisk) Write([]byte) (int, error) { return 0, errFull }

func TestErrors(t *testing.T) {
	assert.EqualError(t, view.Show(io.Discard, adding(), "pdf", false), `unknown format "pdf": use text, json, markdown or html`)
	_, err := view.Diff(io.Discard, adding(), adding(), match.Volatile{}, "pdf", false)
	assert.ErrorContains(t, err, "unknown format")
	for _, f := range formats {
		assert.ErrorIs(t, view.Show(fullDisk{}, adding(), f, false), errFull)
		_, err := view.Diff(fullDisk{}, adding(), recording(), match.Volatile{}, f, false)
		assert.ErrorIs(t, err, errFull)
	}
}

func TestEmptyRecording(t *testing.T) {
	for _, f := range formats {
		assert.Contains(t, show(t, recording(), f), "steps")
	}
	assert.Equal(t, "No change in behaviour.\n", diff(t, recording(), recording(), view.Text))
	assert.Len(t, changes(t, recording(), adding()), 3)
}

func TestLongConversationsStaySmall(t *testing.T) {
	short, longer := long(t, count(1000, 100)), long(t, count(1000, 200))
	assert.Less(t, len(show(t, longer, view.HTML)), 2*len(show(t, short, view.HTML)))
	assert.Contains(t, show(t, longer, view.Markdown), "Note over Agent: cut short at step")

	deep := strings.Repeat("[", 2000) + strings.Repeat("]", 2000)
	for _, f := range formats {
		assert.Less(t, len(show(t, recording(chat(calls("c", "f", `{"a":`+deep+`}`), user("Hi"))), f)), 20*len(deep))
	}
}

func TestRawRequestsReferToWhatWasSentBefore(t *testing.T) {
	trimmed := edited(t, adding(), 3, user("Add."), user("Sum."))
	assert.Contains(t, html.UnescapeString(show(t, trimmed, view.HTML)),
		"[\n    "+user("Sum.")+"\n    … items 2 to 3 as in step 2\n    "+says("Two.")+"\n")
}

func TestShowMentionsAnEditedHistory(t *testing.T) {
	rewritten := edited(t, adding(), 3, `\"id\":7`, `\"id\":8`)
	assert.Contains(t, show(t, rewritten, view.Markdown), "**edited**")
	assert.Contains(t, show(t, rewritten, view.HTML), ">edited<")
}

const hostile = "<script>evil()</script><img src=//evil.test>\x1b[2J\x1b]0;evil\a\u009b\u202e\r\n" +
	"```\n````\n# evil [x](//evil.test) @evil `evil`\n</details>\n%%{init: {}}%%; end\nstep evil\n\xff"

// saying puts text in every place of a recording that a view shows.
func saying(text string) view.Recording {
	quoted := jsonx.Quote(text)
	exchanges := talk(user(text), calls("c", text, text), result("c", text), says(text))
	for i, e := range exchanges {
		exchanges[i].Request.Raw = strings.Replace(e.Request.Raw, `"small","messages":[`, quoted+`,`+quoted+`:1,"tools":[{"type":"function","function":{"name":`+quoted+
			`,"description":`+quoted+`}}],"messages":[{"role":"system","content":`+quoted+`},`, 1)
	}
	other := exchange("https://api.test/", text, text)
	other.Request.Method, other.Request.URL.Path, other.Request.URL.RawQuery, other.Response.Broke = text, text, text, text
	return view.Recording{Name: text, Cassette: &cassette.Cassette{Source: text, Exchanges: append(exchanges, other)}}
}

var (
	tags       = regexp.MustCompile(`<[^>]*>`)
	ourTag     = regexp.MustCompile(`^</?(!doctype|html|head|meta|title|style|body|header|footer|h1|h2|p|figure|figcaption|div|span|a|b|i|em|small|ol|li|section|details|summary|pre|mark|br)( [a-z-]+(="[^"]*")?)*>$`)
	ourProse   = regexp.MustCompile(`^(|#+ [\w (),]*|\*\*[a-z ]+\*\* ?|(- \w+:  \()?[\w ,:]+\)?|<details><summary>[\w ,]+</summary>|</details>)$`)
	ourDiagram = regexp.MustCompile(`^(sequenceDiagram|    participant \w+|    (Agent|Model|HTTP)-+(>>|x)\w+: ([\pL\pN ().,?!'_/…-]|#\d+;)+)$`)
)

func requireInert(t *testing.T, f view.Format, out string) {
	require.True(t, utf8.ValidString(out))
	require.False(t, strings.ContainsFunc(out, func(r rune) bool {
		return r != '\n' && r != '\t' && unicode.In(r, unicode.Cc, unicode.Bidi_Control)
	}), "%s holds a control character: %q", f, out)
	switch f {
	case view.Text:
		require.NotContains(t, out, "\nstep evil")
	case view.JSON:
		require.True(t, json.Valid([]byte(out)))
	case view.HTML:
		for _, tag := range tags.FindAllString(regexp.MustCompile(`(?s)<style>.*?</style>`).ReplaceAllString(out, ""), -1) {
			require.Regexp(t, ourTag, tag)
			require.NotContains(t, tag, "evil")
		}
	case view.Markdown:
		requireOnlyOurMarkdown(t, out)
	}
}

// requireOnlyOurMarkdown checks what is left outside code, as CommonMark delimits it.
func requireOnlyOurMarkdown(t *testing.T, out string) {
	fence, language := "", ""
	for line := range strings.SplitSeq(out, "\n") {
		switch {
		case fence != "" && strings.HasPrefix(strings.TrimSpace(line), fence):
			fence = ""
		case fence != "" && language == "mermaid":
			require.Regexp(t, ourDiagram, line)
		case fence != "":
		case strings.HasPrefix(line, "```"):
			language = strings.TrimLeft(line, "`")
			fence = strings.TrimSuffix(line, language)
		default:
			if ticks := regexp.MustCompile("`+").FindString(line); ticks != "" {
				before, rest, _ := strings.Cut(line, ticks)
				_, after, _ := strings.Cut(rest, ticks)
				line = before + after
			}
			require.Regexp(t, ourProse, line)
		}
	}
	require.Empty(t, fence)
}

func FuzzRecordedTextStaysText(f *testing.F) {
	for _, seed := range append(strings.Split(hostile, "\n"), hostile, "", `{"a":"`+"\u009b\u202e"+`"}`) {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, format := range formats {
			requireInert(t, format, show(t, saying(text), format))
			requireInert(t, format, diff(t, saying("plain"), saying(text), format))
			requireInert(t, format, diff(t, saying(text), recording(), format))
		}
	})
}

func FuzzAnyTraffic(f *testing.F) {
	for _, e := range adding().Cassette.Exchanges {
		f.Add(e.Request.Raw, e.Response.Pieces[0])
	}
	f.Add(`{"messages":[null,7,{"role":[]},{"role":"assistant","content":[1,{"type":{},"data":1}]}],"input":{},"contents":"x"}`, `{"choices":[1,2]}`)
	f.Add(`[`, ``)
	f.Add(`{}`, sse(` {"id":"a", "choices":[ {"delta":{"content":["b", 1]}}],"message":{"content":"c"}}`, `{"type":"response.x","item_id":"a","delta":"b"}`, `{"note":[1]}`, `7`))
	f.Fuzz(func(t *testing.T, request, response string) {
		var exchanges []cassette.Exchange
		for _, path := range []string{"chat/completions", "responses", "messages", "models/m:generateContent", "model/m/converse", "api/chat", "other"} {
			exchanges = append(exchanges, exchange("https://llm.test/v1/"+path, request, response))
		}
		r := recording(slices.Concat(exchanges, exchanges)...)
		require.Empty(t, changes(t, r, r))
		require.Empty(t, changesBeside(t, anythingVolatile, r, r))
		requireInert(t, view.Markdown, show(t, r, view.Markdown))
		require.NotEmpty(t, show(t, r, view.HTML))
	})
}

func realTraffic(t *testing.T, conversation corpus.Conversation) view.Recording {
	var exchanges []cassette.Exchange
	for _, from := range conversation.Exchanges {
		e := exchange(from.Routable().Request.URL, string(from.Request.Body()), string(from.Response.Body()))
		require.NotNil(t, e.Request.URL)
		e.Request.Method, e.Request.Header = from.Request.Method, from.Request.Headers.HTTP()
		e.Response.Status, e.Response.Header = from.Response.Status, from.Response.Headers.HTTP()
		exchanges = append(exchanges, e)
	}
	return recording(exchanges...)
}

func TestRealTraffic(t *testing.T) {
	for _, conversation := range corpus.Conversations(t) {
		t.Run(conversation.Name, func(t *testing.T) {
			r := realTraffic(t, conversation)
			for _, f := range formats {
				assert.NoError(t, view.Show(io.Discard, r, f, false))
			}
			assert.Empty(t, changes(t, r, r))
			assert.Empty(t, changesBeside(t, anythingVolatile, r, r))
			assert.NotEmpty(t, changes(t, r, recording(r.Cassette.Exchanges[1:]...)))
		})
	}
}
