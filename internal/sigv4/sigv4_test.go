package sigv4

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	scope  = "20270102/us-east-1/bedrock/aws4_request"
	prefix = algorithm + " Credential=MADEUP/" + scope + ", SignedHeaders="
)

var body = []byte("{}")

func request(url, authorization string) *http.Request {
	req := httptest.NewRequest(http.MethodPost, url, nil)
	req.Header = http.Header{"X-Amz-Date": {"20270102T000000Z"}, "Accept-Encoding": {"br"}, "Authorization": {authorization}}
	return req
}

// The integration module checks the signature itself against AWS's signer.
func TestMoveNeedsTheSameSecretAndBody(t *testing.T) {
	const local = "http://127.0.0.1:1/model/a%3Ab/converse"
	signature := sign(request(local, ""), body, []string{"accept-encoding", "host", "x-amz-date"}, scope, "secret")
	signed := prefix + "accept-encoding;host;x-amz-date, Signature=" + signature
	in, out := request(local, signed), request("https://bedrock.example/model/a%3Ab/converse", signed)

	assert.False(t, Move(in, out, body, "another"))
	assert.False(t, Move(in, out, []byte("[]"), "secret"))
	assert.Equal(t, signed, out.Header.Get("Authorization"))

	require.True(t, Move(in, out, body, "secret"))
	assert.Equal(t, prefix+"host;x-amz-date, Signature="+sign(out, body, []string{"host", "x-amz-date"}, scope, "secret"), out.Header.Get("Authorization"))
	assert.NotContains(t, out.Header.Get("Authorization"), signature)
}

func FuzzMove(f *testing.F) {
	f.Add(prefix + "host;content-length, Signature=00")
	f.Add(algorithm + " Credential=/,")
	f.Fuzz(func(t *testing.T, authorization string) {
		assert.False(t, Move(request("http://a.example", authorization), request("http://b.example", ""), body, "secret"))
	})
}
