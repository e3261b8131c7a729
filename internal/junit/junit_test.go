package junit

import (
	"encoding/xml"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTextStaysText(t *testing.T) {
	const text = "]]></failure>\"&\x00\x1b\xff"
	data, err := Marshal("s", []Case{
		{Name: text, Status: Failed, Message: text + "\nmore", Output: text, Time: time.Second},
		{Status: Broken}, {Status: Skipped}, {Time: time.Millisecond},
	})
	require.NoError(t, err)
	var got document
	require.NoError(t, xml.Unmarshal(data, &got))
	assert.Equal(t, counts{Tests: 4, Failures: 1, Errors: 1, Skipped: 1, Time: "1.001"}, got.counts)
	const safe = `]]></failure>"&\x00\x1b` + "\uFFFD"
	assert.Equal(t, testCase{Name: safe, Time: "1.000", Failure: &problem{safe, safe + "\nmore"}, Output: safe}, got.Suite.Cases[0])
}
