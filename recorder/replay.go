package recorder

import (
	"errors"
	"fmt"
	"maps"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/understudy/understudy/internal/cassettefile"
	"github.com/understudy/understudy/internal/jsondoc"
	"github.com/understudy/understudy/internal/match"
	"github.com/understudy/understudy/internal/pieces"
	"github.com/understudy/understudy/internal/playback"
	"github.com/understudy/understudy/internal/rewrite"
	"github.com/understudy/understudy/internal/traffic"
	"github.com/understudy/understudy/recorder/cassette"
)

// patience is how long a replayed model call waits for a client that hung up
// at this point of the recording to do so again.
const patience = 30 * time.Second

// A player holds a cassette that is being replayed.
type player struct {
	file    *cassettefile.File
	matcher *match.Matcher
	paths   func() map[string]string
	stop    chan struct{} // closed with the recorder
}

func newPlayer(file *cassettefile.File, volatile match.Volatile, pool *jsondoc.Pool) *player {
	for i := range file.Exchanges {
		file.Exchanges[i].Request = traffic.Split(file.Exchanges[i].Request, pool)
	}
	p := &player{file: file, matcher: match.New(file.Exchanges, volatile), stop: make(chan struct{})}
	p.paths = sync.OnceValue(p.pathsByEnding)
	return p
}

// pathsByEnding maps each tail of a recorded path to the shortest such path. A
// request to a URL with no upstream lacks whatever path the upstream had.
func (p *player) pathsByEnding() map[string]string {
	paths := map[string]string{}
	for _, e := range p.file.Exchanges {
		path := e.Request.URL.Path
		for i := range len(path) {
			if known, ok := paths[path[i:]]; path[i] == '/' && (!ok || len(path) < len(known)) {
				paths[path[i:]] = path
			}
		}
	}
	for tail, path := range maps.Clone(paths) {
		// The base may be empty, or another recorder's stand-in such as "<API_BASE>".
		base := strings.TrimSuffix(path, tail)
		if _, taken := paths[sdkVersion+tail]; !taken && (!strings.Contains(base, "/") || hasVersion(base)) {
			paths[sdkVersion+tail] = path
		}
	}
	return paths
}

// redacted treats a request as the recording was. Its headers have been through
// that already, and so has a body that is the recorded one.
func (r *Recorder) redacted(sent cassette.Request, recorded *jsondoc.Doc) cassette.Request {
	if sent.JSON != recorded || recorded == nil {
		return r.redactor.Request(sent)
	}
	r.redactor.Learn(nil, sent.URL)
	sent.URL = r.redactor.URL(sent.URL)
	return sent
}

func (r *Recorder) replay(req *http.Request, e *exchange, sent cassette.Request, routed bool) (*http.Response, error) {
	if !routed {
		if path, ok := r.player.paths()[sent.URL.Path]; ok {
			u := *sent.URL
			u.Path, u.RawPath, sent.URL = path, "", &u
		}
	}
	found, miss := r.player.matcher.Take(sent)
	if miss != nil {
		err := r.missed(e.number, sent, miss)
		r.fail(err)
		return r.refuse(req, e, err), nil
	}
	resp, recorded := r.player.file.Exchanges[found.Index].Response, r.player.file.Bodies[found.Index]
	if found.Rebind != nil {
		resp = rebind(r.player.file.Exchange(found.Index).Response, found.Rebind)
		recorded = pieces.Of(resp.Pieces...)
	}
	e.answerFolded(resp, recorded, found.Rebind == nil)
	body := &playback.Body{Pieces: recorded, Err: errorOf(resp.Broke)}
	if resp.Broke == hungUp {
		body.Stall = r.stall(req, e)
		body.Err = fmt.Errorf("understudy: the recording of request %d ends here, because %s", e.number, hungUp)
	}
	if resp.Status != 0 {
		return respondWith(req, resp, body), nil
	}
	if body.Stall != nil {
		select {
		case <-body.Stall:
		case <-req.Context().Done():
			return nil, req.Context().Err()
		}
	}
	if body.Err == nil {
		body.Err = errors.New("understudy: the cassette holds no response to this request")
	}
	return nil, body.Err
}

func rebind(resp cassette.Response, find rewrite.Finder) cassette.Response {
	resp = rewrite.Response(resp, find)
	if to := resp.Header.Get("Location"); to != "" {
		resp.Header = resp.Header.Clone()
		resp.Header.Set("Location", rewrite.Prose(to, find))
	}
	return resp
}

// stall returns a channel that is closed when it is no longer worth waiting for
// the client to hang up. A subscription, such as MCP's, stays open for the whole run.
func (r *Recorder) stall(req *http.Request, e *exchange) <-chan struct{} {
	if _, bounded := req.Context().Deadline(); bounded || r.dialects.Detect(traffic.Wire(e.request)) == nil {
		return r.player.stop
	}
	over := make(chan struct{})
	go func() {
		defer close(over)
		_ = playback.Wait(req.Context(), patience, r.player.stop)
	}()
	return over
}
