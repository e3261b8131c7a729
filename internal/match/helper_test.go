package match_test

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/understudy/understudy/internal/jsondoc"
	"github.com/understudy/understudy/internal/match"
	"github.com/understudy/understudy/internal/traffic"
	"github.com/understudy/understudy/recorder/cassette"
)

const (
	chat      = "https://provider.example/v1/chat/completions"
	responses = "https://provider.example/v1/responses"
	anthropic = "https://provider.example/v1/messages"
	gemini    = "https://provider.example/v1beta/models/m:generateContent"
	bedrock   = "https://provider.example/model/m/converse"
	ollama    = "https://provider.example/api/chat"
	other     = "https://tool.example/search"
)

func request(address, body string, headers ...string) cassette.Request {
	u, err := url.Parse(address)
	if err != nil {
		panic(err)
	}
	req := cassette.Request{Method: http.MethodPost, URL: u, Header: http.Header{}, Raw: body}
	for i := 0; i < len(headers); i += 2 {
		req.Header.Add(headers[i], headers[i+1])
	}
	return traffic.Split(req, new(jsondoc.Pool))
}

func matcher(volatile match.Volatile, recorded ...cassette.Request) *match.Matcher {
	exchanges := make([]cassette.Exchange, len(recorded))
	for i, req := range recorded {
		exchanges[i].Request = req
	}
	return match.New(exchanges, volatile)
}

// verdict returns "" for a match, and the differences of a miss.
func verdict(m *match.Matcher, sent cassette.Request) string {
	_, miss := m.Take(sent)
	if miss == nil {
		return ""
	}
	var lines []string
	for _, d := range miss.Differences {
		lines = append(lines, strings.TrimSpace(fmt.Sprintf("%s: %s → %s %s", d.Place, d.Recorded, d.Sent, d.Reason)))
	}
	return cmp.Or(strings.Join(lines, "\n"), "a repeat")
}
