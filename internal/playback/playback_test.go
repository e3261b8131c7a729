package playback_test

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/understudy/understudy/internal/pieces"
	"github.com/understudy/understudy/internal/playback"
)

func respond(ctx context.Context, body *playback.Body, streamed bool) *http.Response {
	return playback.Respond(httptest.NewRequestWithContext(ctx, http.MethodGet, "/", nil), http.StatusOK, http.Header{}, body, streamed)
}

func TestPiecesKeepTheirBoundariesAndPace(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		body := &playback.Body{Pieces: pieces.Of("abcd", "e", "f"), Pace: time.Second}
		respond(t.Context(), body, true)
		start, buffer := time.Now(), make([]byte, 3)
		for _, want := range []struct {
			text string
			at   time.Duration
		}{{"abc", 0}, {"d", 0}, {"e", time.Second}, {"f", 2 * time.Second}} {
			n, err := body.Read(buffer)
			require.NoError(t, err)
			assert.Equal(t, want.text, string(buffer[:n]))
			assert.Equal(t, want.at, time.Since(start))
		}
		_, err := body.Read(buffer)
		assert.Equal(t, io.EOF, err)
		assert.Equal(t, 6, body.Delivered())
	})
}

func TestJoinedPiecesComeInOneRead(t *testing.T) {
	body := &playback.Body{Pieces: pieces.Of("ab", "", "c"), Joined: true}
	respond(t.Context(), body, true)
	buffer := make([]byte, 9)
	n, err := body.Read(buffer)
	require.NoError(t, err)
	assert.Equal(t, "abc", string(buffer[:n]))
}

func TestABreakComesAfterEveryPiece(t *testing.T) {
	data, err := io.ReadAll(respond(t.Context(), &playback.Body{Pieces: pieces.Of("a", "", "b"), Err: playback.ErrReset}, true).Body)
	assert.Equal(t, "ab", string(data))
	assert.ErrorIs(t, err, syscall.ECONNRESET)
}

func TestOnlyAWholeBodyAnnouncesItsLength(t *testing.T) {
	two := pieces.Of("ab", "c")
	assert.EqualValues(t, 3, respond(t.Context(), &playback.Body{Pieces: two}, false).ContentLength)
	assert.EqualValues(t, -1, respond(t.Context(), &playback.Body{Pieces: two}, true).ContentLength)
	assert.EqualValues(t, -1, respond(t.Context(), &playback.Body{Pieces: two, Err: playback.ErrReset}, false).ContentLength)
}

func TestAWaitingReadCanBeEnded(t *testing.T) {
	for _, want := range []error{context.Canceled, http.ErrBodyReadAfterClose} {
		for _, texts := range [][]string{{"a"}, {"a", "late"}} {
			synctest.Test(t, func(t *testing.T) {
				ctx, cancel := context.WithCancel(t.Context())
				defer cancel()
				body := &playback.Body{Pieces: pieces.Of(texts...), Pace: time.Hour, Stall: make(chan struct{})}
				respond(ctx, body, true)
				end := map[error]func(){context.Canceled: cancel, http.ErrBodyReadAfterClose: func() { _ = body.Close() }}
				time.AfterFunc(time.Minute, end[want])
				data, err := io.ReadAll(body)
				assert.Equal(t, "a", string(data))
				assert.ErrorIs(t, err, want)
			})
		}
	}
}

func TestWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		require.NoError(t, playback.Wait(t.Context(), time.Hour, nil))
		stop := make(chan struct{})
		close(stop)
		assert.ErrorIs(t, playback.Wait(t.Context(), time.Hour, stop), playback.ErrReset)
	})
}
