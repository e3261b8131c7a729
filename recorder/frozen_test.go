package recorder_test

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/understudy/understudy/recorder/cassette"
)

// Users' cassettes must replay for good, so this file is never recorded again.
// It holds one tool conversation in each dialect.
func TestVersion1StillReplays(t *testing.T) {
	const (
		path = "testdata/version1.txtar"
		// Of the bodies as the upstream sent them.
		bodiesSum = "cea1f15ff9aa40d4b33f751148f21dbbe469a95c1ef15ae120b01d801d3ef40d"
	)
	frozen, err := cassette.Load(path)
	require.NoError(t, err)
	r, bodies := replaying(t, path), ""
	for _, e := range frozen.Exchanges {
		bodies += send(r.Client(), request(t, e.Request.Method, e.Request.URL.String(), e.Request.Body())).body()
	}
	require.NoError(t, r.Close())
	assert.Equal(t, bodiesSum, fmt.Sprintf("%x", sha256.Sum256([]byte(bodies))))

	var story strings.Builder
	for _, step := range r.Transcript().Steps {
		for _, call := range step.ToolCalls() {
			story.WriteString(call.Name + string(call.Arguments.Canonical()) + " ")
		}
		story.WriteString(step.Text())
	}
	const conversation = `resolve_customer{"name":"Ada Lovelace"} fetch_orders{"customer_id":"C-1007"} Customer C-1007 has 3 recent orders.`
	assert.Equal(t, strings.Repeat(conversation, 6), story.String())
}
