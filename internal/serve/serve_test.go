package serve

import (
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/understudy/understudy/mockprovider"
)

func TestWebPagesAreRefusedAndProgramsAreNot(t *testing.T) {
	for _, test := range []struct {
		host, header     string
		exposed, refused bool
	}{
		{host: "127.0.0.1:1"},
		{host: "[::1]:1"},
		{host: "LOCALHOST:1", header: "Sec-Fetch-Mode: cors"}, // Node's fetch
		{host: "host.docker.internal:1"},
		{host: "mock:1"},
		{host: "127.0.0.1:1", header: "Sec-Fetch-Site: none"},
		{host: "127.0.0.1:1", header: "Origin: http://app.localhost:5173"},
		{host: "mock.ci.example:1", exposed: true},
		{host: "site.example:1", refused: true},
		{host: "localhost.site.example:1", refused: true},
		{host: "site.example:1", header: "User-Agent: Mozilla/5.0", exposed: true, refused: true},
		{host: "site.example:1", header: "Origin: http://site.example:1", exposed: true, refused: true},
		{host: "127.0.0.1:1", header: "Origin: https://site.example", refused: true},
		{host: "127.0.0.1:1", header: "Origin: null", refused: true},
		{host: "127.0.0.1:1", header: "Sec-Fetch-Site: cross-site", refused: true},
	} {
		req, w := httptest.NewRequest(http.MethodGet, HealthPath, nil), httptest.NewRecorder()
		name, value, _ := strings.Cut(test.header, ": ")
		req.Host = test.host
		req.Header.Set(name, value)
		(&Server{Exposed: test.exposed}).ServeHTTP(w, req)
		assert.Equal(t, test.refused, w.Code == http.StatusForbidden, "%+v", test)
	}
}

func TestAPortInUseIsAnError(t *testing.T) {
	mock := mockprovider.New(t, mockprovider.Script{mockprovider.OnAny().Say("hi").Optional()})
	first, err := Start("127.0.0.1", 0, mock)
	require.NoError(t, err)
	defer first.Close()
	assert.False(t, first.Exposed)
	_, err = Start("127.0.0.1", netip.MustParseAddrPort(strings.TrimPrefix(first.URL, "http://")).Port(), mock)
	assert.ErrorContains(t, err, "listen")
}
