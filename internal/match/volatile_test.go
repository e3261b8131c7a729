package match_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/understudy/understudy/internal/match"
	"github.com/understudy/understudy/internal/rewrite"
)

// uuids turns <a> into a UUID of that hex digit.
func uuids(s string) string {
	return regexp.MustCompile(`<.>`).ReplaceAllStringFunc(s, func(name string) string {
		return strings.ReplaceAll("xxxxxxxx-xxxx-4xxx-8xxx-xxxxxxxxxxxx", "x", name[1:2])
	})
}

func TestVolatileValues(t *testing.T) {
	ids, times := match.Volatile{UUIDs: true}, match.Volatile{Timestamps: true}
	pattern := func(expr string) match.Volatile {
		return match.Volatile{Patterns: []*regexp.Regexp{regexp.MustCompile(expr)}}
	}
	path := func(p string) match.Volatile { return match.Volatile{Paths: []string{p}} }
	for _, c := range []struct {
		volatile       match.Volatile
		recorded, sent string
		matches        bool
	}{
		{ids, `{"a":"id <1>","b":"<1>"}`, `{"a":"id <2>","b":"<2>"}`, true},
		{ids, `{"a":"id <1>"}`, `{"a":"ID <2>"}`, false},
		{ids, `{"a":"<1>"}`, `{"a":""}`, false},
		{ids, `{"a":"<1>","b":"<1>"}`, `{"a":"<2>","b":"<3>"}`, false},
		{ids, `{"a":"<1>","b":"<2>"}`, `{"a":"<3>","b":"<3>"}`, false},
		{ids, `{"a":{"<1>":"x","<2>":"y"}}`, `{"a":{"<3>":"y","<4>":"x"}}`, true},
		{ids, `{"a":{"<1>":"x"}}`, `{"a":{"<3>":"y"}}`, false},
		{times, `{"a":"2026-01-02T10:00:00Z","b":"2026-01-02T10:00:00Z"}`, `{"a":"2027-05-06T11:00:00.5+02:00","b":"2027-05-06T11:00:01Z"}`, true},
		{times, `{"a":"at 2026-01-02 10:00:00.1 +0000 UTC m=+0.001."}`, `{"a":"at 2026-01-03 11:00:00.22 +0100 CET m=+1.5."}`, true},
		{times, `{"a":"Mon, 02 Jan 2006 15:04:05 GMT"}`, `{"a":"Tue, 03 Jan 2006 16:04:05 GMT"}`, true},
		{times, `{"model":"gpt-4o-2024-05-13"}`, `{"model":"gpt-4o-2024-08-06"}`, false},
		{times, `{"a":"use gpt-4o-2024-05-13"}`, `{"a":"use gpt-4-2024-05-13"}`, false},
		{pattern(`order (\w+)`), `{"a":"order abc"}`, `{"a":"order xyz"}`, true},
		{pattern(`C-\d+`), `{"a":"C-1 C-1"}`, `{"a":"C-2 C-3"}`, false},
		{pattern(`\d+ms`), `{"a":"5ms 5ms"}`, `{"a":"5ms 7ms"}`, true},
		{pattern(`\d{10}`), `{"a":1700000000}`, `{"a":1800000000}`, true},
		{path("id"), `{"a":{"id":1,"n":1}}`, `{"a":{"id":{"x":2},"n":1}}`, true},
		{path("id"), `{"a":{"id":1,"n":1}}`, `{"a":{"id":2,"n":2}}`, false},
		{path("id"), `{"a":{"id":1}}`, `{"a":{}}`, false},
		{path("a.#.id"), `{"a":[{"id":1}],"id":1}`, `{"a":[{"id":2}],"id":1}`, true},
		{path("a.#.id"), `{"a":[{"id":1}],"id":1}`, `{"a":[{"id":1}],"id":2}`, false},
		{path("tags"), `{"tags":[1]}`, `{"tags":[2,3]}`, true},
		{path("id"), `{"about":"see abc","id":"abc"}`, `{"about":"see xyz","id":"xyz"}`, true},
		{path("id"), `{"about":"see abc","id":"abc"}`, `{"about":"see uvw","id":"xyz"}`, false},
		{path("id"), `{"id":1007,"ref":1007}`, `{"id":2001,"ref":2001}`, true},
		{match.Volatile{Timestamps: true, Paths: []string{"id"}}, `{"id":"abc","t":"abc on 2026-01-02"}`, `{"id":"xyz","t":"xyz on 2026-01-03"}`, true},
	} {
		got := verdict(matcher(c.volatile, request(other, uuids(c.recorded))), request(other, uuids(c.sent)))
		assert.Equal(t, c.matches, got == "", "%s: %s", c.sent, got)
	}
}

func TestBindingsHoldAcrossRequests(t *testing.T) {
	for sent, want := range map[string]string{"<2>": "", "<1>": "must change the same way", "<3>": "must change the same way"} {
		m := matcher(match.Volatile{UUIDs: true}, request(chat, uuids(`{"a":"<1>"}`)), request(uuids(other+"/<1>"), ""))
		found, miss := m.Take(request(chat, uuids(`{"a":"<2>"}`)))
		require.Nil(t, miss)
		assert.Equal(t, uuids("<2> and <3>"), rewrite.Prose(uuids("<1> and <3>"), found.Rebind))
		got := verdict(m, request(uuids(other+"/"+sent), ""))
		assert.Contains(t, got, want)
		assert.Equal(t, want == "", got == "", got)
	}
}

func TestUnchangedVolatileValuesPickTheirOwnExchange(t *testing.T) {
	m := matcher(match.Volatile{UUIDs: true}, request(chat, uuids(`{"a":"<1>"}`)), request(chat, uuids(`{"a":"<2>"}`)))
	found, miss := m.Take(request(chat, uuids(`{"a":"<2>"}`)))
	require.Nil(t, miss)
	assert.Equal(t, 1, found.Index)
	assert.Nil(t, found.Rebind)
}

func TestADateInAVersionIsNotVolatile(t *testing.T) {
	for _, address := range []string{chat + "?api-version=%s", "https://provider.example/openai/deployments/gpt-%s/chat/completions"} {
		m := matcher(match.Volatile{Timestamps: true}, request(fmt.Sprintf(address, "2024-10-21"), `{}`))
		assert.NotEmpty(t, verdict(m, request(fmt.Sprintf(address, "2025-04-01"), `{}`)))
	}
}

func TestCommonValuesAreNotRebound(t *testing.T) {
	m := matcher(match.Volatile{Paths: []string{"a.*"}}, request(other, `{"a":{"n":7,"cached":true}}`))
	found, miss := m.Take(request(other, `{"a":{"n":8,"cached":false}}`))
	require.Nil(t, miss)
	assert.Nil(t, found.Rebind)
}
