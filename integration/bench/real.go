package main

import (
	"fmt"
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/understudy/understudy/internal/corpus"
)

// realConversations returns the recordings of real providers that have more
// than one exchange, or none if the shared folder is absent. It leaves out, saying
// why, those that either recorder does not give back byte for byte.
func (b *bench) realConversations() (all []conversation) {
	var recordings []corpus.Conversation
	b.Run("corpus", func(t *testing.T) { recordings = corpus.Conversations(t) }) // which may skip
	ours, theirs := b.ourTape(), b.vcrTape()
	for _, recording := range recordings {
		var c conversation
		for _, e := range recording.Exchanges {
			req, err := e.Routable().HTTPRequest()
			require.NoError(b, err, recording.Name)
			c = append(c, exchange{request: req, body: e.Request.Body(), status: e.Response.Status, header: e.Response.Headers.HTTP(), response: string(e.Response.Body())})
		}
		if len(c) < 2 {
			continue
		}
		if err := together([]contender{ours.recording(c), ours.replaying(c), theirs.recording(c), theirs.replaying(c)}).run(); err == nil {
			all = append(all, c)
		} else {
			fmt.Fprintf(os.Stderr, "left out %s: %.120v\n", recording.Name, err)
		}
	}
	return all
}
