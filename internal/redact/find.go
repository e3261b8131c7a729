package redact

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/understudy/understudy/internal/display"
	"github.com/understudy/understudy/internal/jsondoc"
	"github.com/understudy/understudy/internal/rewrite"
	"github.com/understudy/understudy/internal/traffic"
	"github.com/understudy/understudy/internal/wire/dialects"
)

// A Finding is a secret that redaction would remove. It does not hold the secret.
type Finding struct {
	Place string // such as "line 3" or "request 2, messages[1]"
	Kind  string // such as "API key"
}

func (f Finding) String() string { return f.Place + ": " + f.Kind }

// A search gathers findings: one for each secret, at its first place.
type search struct {
	*Redactor
	findings []Finding
	seen     map[string]bool
}

func (s *search) note(place, kind, value string) {
	if !s.seen[value] {
		s.seen[value] = true
		s.findings = append(s.findings, Finding{display.Line(s.Text(place), 200), display.Line(s.Text(kind), 200)})
	}
}

func (s *search) at(place string, p policy) rewrite.Finder {
	p.report = func(t rewrite.Text, h hit) { s.note(place, h.kind, t.Value[h.start:h.end]) }
	return s.finder(p)
}

// FindText lists the secrets in text of any kind, by line.
func (r *Redactor) FindText(text string) []Finding {
	s := search{Redactor: r, seen: map[string]bool{}}
	var hits []hit
	r.finder(policy{report: func(_ rewrite.Text, h hit) { hits = append(hits, h) }})(rewrite.Text{Value: text})
	slices.SortStableFunc(hits, func(a, b hit) int { return a.start - b.start })
	line, counted := 1, 0
	for _, h := range hits {
		line, counted = line+strings.Count(text[counted:h.start], "\n"), h.start
		s.note(fmt.Sprintf("line %d", line), h.kind, text[h.start:h.end])
	}
	return s.findings
}

// Find lists the secrets in a recording, also those that are split across events.
func (r *Redactor) Find(exchanges []traffic.Exchange) []Finding {
	s := search{Redactor: r, seen: map[string]bool{}}
	set := dialects.New()
	read := map[*jsondoc.Node]bool{}
	for i, e := range exchanges {
		s.request(fmt.Sprintf("request %d", i+1), e.Request, read)
		place := fmt.Sprintf("response %d", i+1)
		s.headers(place, e.Response.Header)
		rewrite.Response(e.Response, s.at(place+", body", responsePolicy(e.Response, dialectOf(set, e.Request))))
		rewrite.Prose(e.Response.Broke, s.at(place, policy{}))
	}
	return s.findings
}

func (s *search) request(place string, req traffic.Request, read map[*jsondoc.Node]bool) {
	for _, h := range s.queryHits(req.URL.RawQuery) {
		if value := req.URL.RawQuery[h.start:h.end]; !isStandIn(value) {
			s.note(place+", URL", h.kind, value)
		}
	}
	rewrite.Prose(req.URL.String(), s.at(place+", URL", policy{}))
	s.headers(place, req.Header)
	rewrite.Prose(req.Raw, s.at(place+", body", envelope))
	if req.JSON == nil {
		return
	}
	for _, m := range req.JSON.Members {
		node := func(n *jsondoc.Node, name string) {
			rewrite.Value(n.Raw, m.Key, s.at(place+", "+name, s.nodePolicy(n.Raw, isConversation(req.JSON, m.Key))))
		}
		if m.Value != nil {
			node(m.Value, m.Key)
		}
		for i, item := range m.Items {
			if !read[item] {
				read[item] = true
				node(item, fmt.Sprintf("%s[%d]", m.Key, i))
			}
		}
	}
}

func (s *search) headers(place string, header http.Header) {
	for _, name := range slices.Sorted(maps.Keys(header)) {
		for _, value := range header[name] {
			if s.isSecret(headerNamed(name)) && !isStandIn(value) {
				s.note(place+", header "+name, "credential", strings.TrimPrefix(value, "Bearer "))
			} else {
				rewrite.Prose(value, s.at(place+", header "+name, policy{}))
			}
		}
	}
}

// isStandIn reports whether another recorder has replaced the credential, as in
// "Bearer <OPENAI_API_KEY>", or it is too short to be a real one.
func isStandIn(value string) bool {
	lower := strings.TrimPrefix(strings.ToLower(value), "bearer ")
	return len(lower) < minLearned || strings.Contains(lower, "<") && strings.Contains(lower, ">") ||
		slices.ContainsFunc([]string{"redacted", "scrubbed", "filtered", "****"}, func(word string) bool { return strings.Contains(lower, word) })
}
