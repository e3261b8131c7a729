package foreign

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"net/http"
	"strconv"

	"go.yaml.in/yaml/v4"

	"github.com/understudy/understudy/internal/yamldoc"
)

// readYAML reads go-vcr, vcrpy and Ruby VCR, which differ mostly in their names for things.
func readYAML(data []byte) (string, []entry, error) {
	if !bytes.Contains(data, []byte("interactions")) {
		return "", nil, ErrUnknown
	}
	root, err := loadYAML(data)
	if err != nil {
		return "", nil, err
	}
	format, list := "Ruby VCR", get(root, "http_interactions")
	if list == nil {
		format, list = "go-vcr", get(root, "interactions")
	}
	if list == nil {
		return "", nil, ErrUnknown
	}
	if list.Kind != yaml.SequenceNode {
		return "", nil, yamldoc.ErrorAt(list.Line, "expected a list of interactions")
	}
	if version := get(root, "version"); version != nil && version.Value != "1" && version.Value != "2" {
		return "", nil, yamldoc.ErrorAt(version.Line, "version %.20q is not known; 1 and 2 are", version.Value)
	}
	var r vcrReader
	entries := make([]entry, len(list.Content))
	for i, item := range list.Content {
		entries[i] = r.entry(item)
		switch {
		case format == "go-vcr" && get(item, "request", "uri") != nil:
			format = "vcrpy"
		case format == "Ruby VCR" && get(item, "recorded_at") == nil: // it follows the body
			r.fail(item, "the interaction lacks recorded_at; is the file cut off?")
		}
	}
	return format, entries, r.err
}

// A vcrReader keeps its first error.
type vcrReader struct{ err error }

func (r *vcrReader) fail(at *yaml.Node, cause string) {
	r.err = cmp.Or(r.err, yamldoc.ErrorAt(at.Line, "%s", cause))
}

func (r *vcrReader) entry(item *yaml.Node) entry {
	request, response := get(item, "request"), get(item, "response")
	status, _ := strconv.Atoi(r.text(cmp.Or(get(response, "code"), get(response, "status", "code"), get(response, "status_code"))))
	return entry{
		line:   item.Line,
		method: r.text(get(request, "method")), url: r.text(cmp.Or(get(request, "url"), get(request, "uri"))), status: status,
		request: message{r.header(request), r.body(request)}, response: message{r.header(response), r.body(response)},
	}
}

func (r *vcrReader) header(message *yaml.Node) http.Header {
	header := http.Header{}
	for name, values := range members(get(message, "headers")) {
		if values.Kind != yaml.SequenceNode {
			header.Add(name, r.text(values))
			continue
		}
		for _, value := range values.Content {
			header.Add(name, r.text(yamldoc.Resolve(value)))
		}
	}
	return header
}

func (r *vcrReader) body(message *yaml.Node) string {
	if parsed := get(message, "parsed_body"); parsed != nil {
		return string(r.appendJSON(nil, parsed))
	}
	body := cmp.Or(get(message, "body"), get(message, "content"))
	if body == nil || body.Kind != yaml.MappingNode {
		return r.text(body)
	}
	if encoded := get(body, "base64_string"); encoded != nil {
		return r.binary(encoded)
	}
	for name := range members(body) {
		if name != "string" && name != "encoding" {
			r.fail(body, "the body is neither text nor bytes")
		}
	}
	return r.text(get(body, "string"))
}

// text returns a scalar's bytes, or nothing for a missing one.
func (r *vcrReader) text(n *yaml.Node) string {
	switch {
	case n == nil || n.ShortTag() == "!!null":
		return ""
	case n.Kind != yaml.ScalarNode:
		r.fail(n, "expected text, found a list or a mapping")
	case n.ShortTag() == "!!binary" || n.Tag == "!binary":
		return r.binary(n)
	}
	return n.Value
}

func (r *vcrReader) binary(n *yaml.Node) string {
	data, err := base64.StdEncoding.DecodeString(n.Value)
	if err != nil {
		r.fail(n, "the base64 is damaged: "+err.Error())
	}
	return string(data)
}
