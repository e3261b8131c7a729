package cassettefile

import (
	"bytes"
	"cmp"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/understudy/understudy/internal/display"
	"github.com/understudy/understudy/internal/jsondoc"
	"github.com/understudy/understudy/internal/traffic"
	"github.com/understudy/understudy/llm"
)

// Marshal returns the file for the exchanges, which decode to conversation.
func Marshal(source string, conversation llm.Outline, exchanges []traffic.Exchange) []byte {
	w := writer{values: map[valueKey]*value{}}
	text := abridged(conversation).String()
	w.Grow(4<<10 + 4*len(text))
	w.line(Magic, strconv.Itoa(version))
	if source != "" {
		w.line(sourceLabel, quoteIfOdd(source))
	}
	w.conversation(text)
	var pool jsondoc.Pool
	for i, e := range exchanges {
		w.request(i+1, traffic.Split(e.Request, &pool))
		w.response(i+1, e.Response)
	}
	w.line(endMarker)
	return w.Bytes()
}

type writer struct {
	bytes.Buffer
	values map[valueKey]*value
}

func (w *writer) line(parts ...string) {
	for _, part := range parts {
		w.WriteString(part)
	}
	w.WriteByte('\n')
}

// shownResult is how much of a tool's result opens the file. Its request has all of it.
const shownResult = 400

func abridged(outline llm.Outline) llm.Outline {
	outline = slices.Clone(outline)
	for i, entry := range outline {
		if entry.Kind == llm.EntryResult || entry.Kind == llm.EntryToolError {
			outline[i].Text = display.Clip(entry.Text, shownResult)
		}
	}
	return outline
}

// conversation indents the text, so that none of it passes for a marker.
func (w *writer) conversation(text string) {
	w.line()
	for line := range strings.Lines(display.Safe(text)) {
		w.line(strings.TrimRight("  "+line, " \t\n"))
	}
	w.line()
}

func (w *writer) request(number int, r traffic.Request) {
	w.line(marker("request", number))
	w.line(cmp.Or(r.Method, http.MethodGet), " ", quoteIfOdd(r.URL.String()))
	w.header(r.Header)
	if r.JSON != nil {
		w.delta(number, r.JSON)
	} else if r.Raw != "" {
		w.body([]string{r.Raw}, false)
	}
}

func (w *writer) response(number int, r traffic.Response) {
	w.line(marker("response", number))
	if r.Status == 0 {
		w.line(noResponse)
	} else {
		w.line(strings.TrimSpace(strconv.Itoa(r.Status) + " " + http.StatusText(r.Status)))
	}
	w.header(r.Header)
	if r.Streamed || len(r.Pieces) > 0 {
		w.body(r.Pieces, r.Streamed)
	}
	if r.Broke != "" {
		w.line(brokeLabel, quoteIfOdd(r.Broke))
	}
}

func (w *writer) header(header http.Header) {
	for _, name := range slices.Sorted(maps.Keys(header)) {
		for _, value := range header[name] {
			w.line(url.QueryEscape(name), ": ", quoteIfOdd(value))
		}
	}
}
