package mockprovider

import (
	"errors"
	"sync"

	"github.com/understudy/understudy/internal/pieces"
	"github.com/understudy/understudy/internal/playback"
	"github.com/understudy/understudy/internal/wire/dialects"
)

var errHungUp = errors.New("the client stopped reading")

// A journal keeps the bytes of each exchange. The transcript is decoded from
// them when it is asked for, so it shows what really went over the wire.
type journal struct {
	mu      sync.Mutex
	limit   int // 0 for none
	entries []entry
}

type entry struct {
	dialects.Exchange
	paced *playback.Body // set if the client may leave before the body is out
}

func (j *journal) add(e entry) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.limit > 0 && len(j.entries) == j.limit {
		j.entries[0] = entry{}
		j.entries = j.entries[1:]
	}
	j.entries = append(j.entries, e)
}

func (j *journal) exchanges() []dialects.Exchange {
	j.mu.Lock()
	defer j.mu.Unlock()
	exchanges := make([]dialects.Exchange, len(j.entries))
	for i, e := range j.entries {
		exchanges[i] = e.Exchange
		if e.paced == nil {
			continue
		}
		if read := e.paced.Delivered(); read < e.Body.Size() {
			exchanges[i].Body, exchanges[i].Broke = pieces.Of(e.Body.String()[:read]), errHungUp
		}
	}
	return exchanges
}
