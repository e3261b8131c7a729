package loopback_test

import (
	"bufio"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/understudy/understudy/internal/loopback"
	"github.com/understudy/understudy/internal/pieces"
	"github.com/understudy/understudy/internal/playback"
)

func serve(t *testing.T, transport playback.Transport) (*loopback.Server, string) {
	server := new(loopback.Server)
	t.Cleanup(server.Close)
	url, err := server.URL(loopback.Handler(transport))
	require.NoError(t, err)
	return server, url
}

func playing(body *playback.Body, streamed bool) playback.Transport {
	return func(req *http.Request) (*http.Response, error) {
		return playback.Respond(req, http.StatusTeapot, http.Header{"X-Two": {"a", "b"}}, body, streamed), nil
	}
}

func post(url string) (*http.Response, error) {
	client := http.Client{Transport: &http.Transport{DisableKeepAlives: true}}
	return client.Post(url, "text/plain", strings.NewReader("unread"))
}

func TestTheResponseIsRelayedAsItIs(t *testing.T) {
	server, url := serve(t, playing(&playback.Body{Pieces: pieces.Of("<html>", "!")}, false))
	again, err := server.URL(nil)
	require.NoError(t, err)
	assert.Equal(t, url, again)

	resp, err := post(url)
	require.NoError(t, err)
	data, err := io.ReadAll(resp.Body)
	require.NoError(t, err)
	assert.Equal(t, "<html>!", string(data))
	assert.Equal(t, http.StatusTeapot, resp.StatusCode)
	assert.Equal(t, http.Header{"X-Two": {"a", "b"}, "Content-Length": {"7"}}, resp.Header)
}

func TestABreakComesAfterWhatWasSent(t *testing.T) {
	for _, texts := range [][]string{nil, {"a"}, {"a", "b", "c"}} {
		_, url := serve(t, playing(&playback.Body{Pieces: pieces.Of(texts...), Err: playback.ErrReset}, true))
		resp, err := post(url)
		require.NoError(t, err)
		data, err := io.ReadAll(resp.Body)
		assert.Equal(t, strings.Join(texts, ""), string(data))
		assert.Error(t, err)
	}
}

func TestAStreamThatIsReadyArrivesWhole(t *testing.T) {
	for _, size := range []int{0, 10, 3000, 5000, 100 << 10, 1 << 20} {
		want := strings.Repeat("0123456789", size/10)
		_, url := serve(t, func(req *http.Request) (*http.Response, error) {
			return playing(&playback.Body{Pieces: pieces.Of(want[:size/2], want[size/2:]), Joined: req.URL.Path == "/joined"}, true)(req)
		})
		conn, err := net.Dial("tcp", strings.TrimPrefix(url, "http://"))
		require.NoError(t, err)
		responses := bufio.NewReader(conn)
		for _, line := range []string{"GET / HTTP/1.1", "HEAD / HTTP/1.1", "GET /joined HTTP/1.1", "HEAD /joined HTTP/1.1", "GET / HTTP/1.1", "GET / HTTP/1.0"} {
			_, err := io.WriteString(conn, line+"\r\nHost: localhost\r\n\r\n")
			require.NoError(t, err)
			method := strings.Fields(line)[0]
			resp, err := http.ReadResponse(responses, &http.Request{Method: method})
			require.NoError(t, err, line)
			data, err := io.ReadAll(resp.Body)
			require.NoError(t, err, line)
			assert.True(t, method == http.MethodHead || want == string(data), "%s, %d bytes", line, size)
		}
		require.NoError(t, conn.Close())
	}
}

// Some clients take each HTTP chunk for an event.
func TestPiecesThatAreNotJoinedKeepAChunkEach(t *testing.T) {
	_, url := serve(t, playing(&playback.Body{Pieces: pieces.Of("a", "bc")}, true))
	conn, err := net.Dial("tcp", strings.TrimPrefix(url, "http://"))
	require.NoError(t, err)
	_, err = io.WriteString(conn, "GET / HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n")
	require.NoError(t, err)
	data, err := io.ReadAll(conn)
	require.NoError(t, err)
	_, body, _ := strings.Cut(string(data), "\r\n\r\n")
	assert.Equal(t, "1\r\na\r\n2\r\nbc\r\n0\r\n\r\n", body)
	require.NoError(t, conn.Close())
}

func TestAStatusWithoutABodyIsNotHeldBack(t *testing.T) {
	for _, status := range []int{http.StatusNoContent, http.StatusNotModified} {
		_, url := serve(t, func(req *http.Request) (*http.Response, error) {
			return playback.Respond(req, status, http.Header{}, &playback.Body{}, true), nil
		})
		resp, err := post(url)
		require.NoError(t, err)
		assert.Equal(t, status, resp.StatusCode)
	}
}

func TestATransportErrorDropsTheConnection(t *testing.T) {
	_, url := serve(t, func(*http.Request) (*http.Response, error) { return nil, playback.ErrReset })
	_, err := post(url)
	assert.Error(t, err)
}

func TestCloseEndsAStalledStream(t *testing.T) {
	server, url := serve(t, playing(&playback.Body{Pieces: pieces.Of("a"), Stall: make(chan struct{})}, true))
	resp, err := post(url)
	require.NoError(t, err)
	_, err = io.ReadFull(resp.Body, make([]byte, 1))
	require.NoError(t, err, "a piece is flushed at once")
	server.Close()
	_, err = io.ReadAll(resp.Body)
	assert.Error(t, err)
}

func TestAPacedPieceArrivesBeforeTheWaitForTheNext(t *testing.T) {
	_, url := serve(t, playing(&playback.Body{Pieces: pieces.Of("a", "b"), Pace: time.Hour}, true))
	resp, err := post(url)
	require.NoError(t, err)
	buffer := make([]byte, 2)
	n, err := resp.Body.Read(buffer)
	require.NoError(t, err)
	assert.Equal(t, "a", string(buffer[:n]))
}

func TestCloseCancelsARequestWhoseBodyIsUnread(t *testing.T) {
	arrived, failed := make(chan struct{}), make(chan error)
	server, url := serve(t, func(req *http.Request) (*http.Response, error) {
		close(arrived)
		<-req.Context().Done()
		return nil, req.Context().Err()
	})
	go func() { _, err := post(url); failed <- err }()
	<-arrived
	server.Close()
	assert.Error(t, <-failed)
}

func TestAClosedServerDoesNotStart(t *testing.T) {
	var server loopback.Server
	server.Close()
	_, err := server.URL(nil)
	assert.ErrorIs(t, err, http.ErrServerClosed)
}
