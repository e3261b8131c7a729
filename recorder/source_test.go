package recorder_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/understudy/understudy/mockprovider"
	"github.com/understudy/understudy/recorder"
	"github.com/understudy/understudy/recorder/cassette"
)

func TestACassetteSaysIfTheMockStoodIn(t *testing.T) {
	source := func(transport http.RoundTripper) string {
		path := tempPath(t)
		r, err := recorder.Open(path, recorder.WithMode(recorder.RecordAll), recorder.WithTransport(transport))
		require.NoError(t, err)
		post(t, r, ask("hi"))
		require.NoError(t, r.Close())
		saved, err := cassette.Load(path)
		require.NoError(t, err)
		return saved.Source
	}
	host := source(answers(says("a")))
	assert.NotContains(t, host, "mock")
	mock := mockprovider.New(t, mockprovider.Script{mockprovider.OnAny().Say("a")})
	assert.Equal(t, "understudy's mockprovider, not a real model (as "+host+")", source(mock.Client().Transport))
}
