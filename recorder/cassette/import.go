package cassette

import (
	"bytes"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/understudy/understudy/internal/cassettefile"
	"github.com/understudy/understudy/internal/foreign"
	"github.com/understudy/understudy/internal/limit"
	"github.com/understudy/understudy/internal/redact"
)

// ErrUnknownFormat is what [Import] and [Read] wrap for a file that is no recording.
var ErrUnknownFormat = foreign.ErrUnknown

// Import reads a recording of understudy, go-vcr, httprr, vcrpy or Ruby VCR, plain
// or gzipped, and returns it as the recorder would have made it: without secrets,
// decompressed, and with streams split into their events.
func Import(path string) (*Cassette, error) {
	c, isOurs, err := read(path)
	if err != nil {
		return nil, err
	}
	var options redact.Options
	if isOurs {
		options.KeepHeaders = c.headerNames() // its recorder may have been told to keep more
	}
	redactor := redact.New(options)
	c.Exchanges = redactor.Exchanges(c.Exchanges)
	c.Source = redactor.Text(c.Source)
	return c, nil
}

// Read is [Import] without redaction: the result holds every header and secret
// that the file does. It is for inspecting a file, not for saving it.
func Read(path string) (*Cassette, error) {
	c, _, err := read(path)
	return c, err
}

func read(path string) (c *Cassette, isOurs bool, err error) {
	data, err := limit.ReadFile(path, limit.Cassette)
	if err == nil {
		data, err = foreign.Gunzip(path, data)
	}
	if err != nil {
		return nil, false, err
	}
	// A conflict marker or a blank line may have pushed the version down.
	head := data[:min(len(data), 256)]
	if strings.HasSuffix(path, ".txtar") && len(bytes.TrimSpace(data)) == 0 || bytes.Contains(head, []byte(cassettefile.Magic)) {
		c, err = Parse(path, data)
		return c, true, err
	}
	recording, err := foreign.Parse(path, data)
	if err != nil {
		return nil, false, err
	}
	c = &Cassette{Exchanges: recording.Exchanges}
	c.Source = strings.TrimSpace(strings.Join(c.hosts(), ", ") + " (imported from " + recording.Format + ")")
	return c, false, nil
}

func (c *Cassette) hosts() []string {
	hosts := map[string]bool{}
	for _, e := range c.Exchanges {
		hosts[e.Request.URL.Hostname()] = true
	}
	delete(hosts, "")
	return slices.Sorted(maps.Keys(hosts))
}

func (c *Cassette) headerNames() []string {
	all := http.Header{}
	for _, e := range c.Exchanges {
		maps.Copy(all, e.Request.Header)
		maps.Copy(all, e.Response.Header)
	}
	return slices.Collect(maps.Keys(all))
}
