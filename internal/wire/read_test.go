package wire_test

import (
	"errors"
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/understudy/understudy/internal/limit"
	"github.com/understudy/understudy/internal/pieces"
	"github.com/understudy/understudy/internal/playback"
	"github.com/understudy/understudy/internal/wire"
	"github.com/understudy/understudy/internal/wire/gemini"
	"github.com/understudy/understudy/llm"
)

const (
	piece     = `{"candidates":[{"content":{"parts":[{"text":"Hel"}]}}]}`
	lastPiece = `{"candidates":[{"content":{"parts":[{"text":"lo"}]},"finishReason":"STOP"}]}`
)

func TestReadResponse(t *testing.T) {
	first, last := "data: "+piece+"\n\n", "data: "+lastPiece+"\n\n"
	for name, c := range map[string]struct {
		body string
		end  error
		text string
		want llm.ErrorKind
	}{
		"whole stream":         {first + last, io.EOF, "Hello", ""},
		"one body instead":     {"\n \n" + lastPiece, io.EOF, "lo", ""},
		"no body":              {" \n", io.EOF, "", llm.KindIncomplete},
		"clean early end":      {first, io.EOF, "Hel", llm.KindIncomplete},
		"clean end in event":   {first + "event: x\ndata: {", io.EOF, "Hel", llm.KindMalformed},
		"reset at once":        {"", playback.ErrReset, "", llm.KindTransport},
		"reset between events": {first, playback.ErrReset, "Hel", llm.KindTransport},
		"reset in event":       {first + last[:20], playback.ErrReset, "Hel", llm.KindTransport},
		"reset in body":        {piece[:20], playback.ErrReset, "", llm.KindTransport},
		"reset after the end":  {first + last + "data: {", playback.ErrReset, "Hello", ""},
		"cut body":             {piece[:20], io.EOF, "", llm.KindMalformed},
	} {
		t.Run(name, func(t *testing.T) {
			body := io.MultiReader(strings.NewReader(c.body), iotest.ErrReader(c.end))
			got, failure := wire.ReadResponse(gemini.New(), wire.Received{Status: 200, Body: body, Asked: wire.SSE}, nil)
			assert.Equal(t, c.text, got.Message.Text())
			if c.want == "" {
				assert.Nil(t, failure)
				assert.Equal(t, llm.StopEnd, got.Stop)
				return
			}
			require.NotNil(t, failure)
			assert.Equal(t, c.want, failure.Kind)
			assert.Empty(t, got.Stop)
		})
	}
}

func TestAnOversizedResponseIsNotRetried(t *testing.T) {
	failure := wire.Broken(&http.MaxBytesError{Limit: limit.Body})
	assert.False(t, failure.Transient())
	assert.ErrorContains(t, failure, "64 MiB")
}

func TestRetryAfter(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for _, c := range []struct {
			header http.Header
			want   time.Duration
		}{
			{http.Header{"Retry-After": {"1.5"}}, 1500 * time.Millisecond},
			{http.Header{"Retry-After": {"9"}, "Retry-After-Ms": {"20"}}, 20 * time.Millisecond},
			{http.Header{"Retry-After": {time.Now().Add(time.Minute).UTC().Format(http.TimeFormat)}}, time.Minute},
			{http.Header{"Retry-After": {time.Now().Add(-time.Minute).UTC().Format(http.TimeFormat)}}, 0},
			{http.Header{"Retry-After": {"-1"}, "Retry-After-Ms": {"NaN"}}, 0},
		} {
			assert.Equal(t, c.want, wire.StatusError(429, c.header, "").RetryAfter, c.header)
		}
	})
	assert.Greater(t, wire.StatusError(429, http.Header{"Retry-After": {"1e300"}}, "").RetryAfter, 24*time.Hour, "no overflow")

	header := http.Header{}
	wire.SetRetryAfter(header, 1001*time.Millisecond)
	assert.Equal(t, "2", header.Get("Retry-After"))
}

func TestCaller(t *testing.T) {
	caller := wire.Caller{Dialect: gemini.New(), Vendor: wire.Vendor{BaseURL: "http://127.0.0.1/private/"}, Model: "m"}
	caller.Client = &http.Client{Transport: playback.Transport(func(req *http.Request) (*http.Response, error) {
		assert.Equal(t, "/private/v1beta/models/m:generateContent", req.URL.Path)
		return playback.Respond(req, 200, http.Header{}, &playback.Body{Pieces: pieces.Of(lastPiece)}, false), nil
	})}
	resp, err := caller.Generate(t.Context(), llm.Request{}, nil)
	require.NoError(t, err)
	assert.Equal(t, "lo", resp.Message.Text())

	down := errors.New("down")
	caller.Client.Transport = playback.Transport(func(*http.Request) (*http.Response, error) { return nil, down })
	_, err = caller.Generate(t.Context(), llm.Request{}, nil)
	require.ErrorIs(t, err, down)
	assert.NotContains(t, err.Error(), "private")
}
