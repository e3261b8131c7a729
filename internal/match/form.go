package match

import (
	"net/url"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/understudy/understudy/internal/jsondoc"
	"github.com/understudy/understudy/internal/loopback"
	"github.com/understudy/understudy/internal/redact"
	"github.com/understudy/understudy/internal/traffic"
)

// A form is a request in canonical form.
type form struct {
	head *value // the method, path, query and the headers that matter
	host *value // nil for a loopback server, which stands for any host
	body *value
}

func (f *form) meaning() uint64 { return mix(f.head.sums.meaning, f.body.sums.meaning) }

// A reader puts the requests of one dialect into canonical form.
type reader struct {
	layout
	*Finder
	name string // equal for readers that give equal forms
}

func (r *reader) form(req traffic.Request) *form {
	f := &form{head: r.head(req)}
	if !isLocal(req.URL) {
		f.host = r.seal(newText(strings.TrimSuffix(strings.ToLower(req.URL.Host), ":443")), nil)
	}
	if req.JSON != nil {
		f.body = r.document(req.JSON)
	} else {
		f.body = r.seal(parseBody(req.Header.Get("Content-Type"), req.Raw), nil)
	}
	return f
}

func isLocal(u *url.URL) bool { return u.Host == "" || loopback.IsHost(u.Hostname()) }

func (r *reader) head(req traffic.Request) *value {
	verbatim := new(Finder)
	inPath := r.Finder
	if r.isModelCall() {
		inPath = verbatim // the path may name the model, with its date
	}
	fields := []field{
		{"method", verbatim.seal(newText(req.Method), nil)},
		{"URL path", inPath.seal(newText("/"+strings.TrimPrefix(req.URL.Path, "/")), nil)},
	}
	query := parseQuery(req.URL.RawQuery)
	for i, key := range query.keys {
		// A key may travel in the query on one machine and in a header on another.
		if v := query.items[i]; !v.isText(redact.Placeholder) {
			fields = append(fields, field{"query parameter " + key, r.seal(v, []step{fieldStep(key, v)})})
		}
	}
	for _, name := range r.headers {
		features := strings.FieldsFunc(strings.Join(req.Header.Values(name), ","), func(c rune) bool { return c == ',' || c == ' ' })
		if slices.Sort(features); len(features) > 0 {
			fields = append(fields, field{"header " + name, verbatim.seal(newText(strings.Join(slices.Compact(features), ",")), nil)})
		}
	}
	return r.sealTop(newObject(fields), nil)
}

func (r *reader) isModelCall() bool { return len(r.callIDs) > 0 }

func (r *reader) document(doc *jsondoc.Doc) *value {
	fields := make([]field, 0, len(doc.Members))
	for _, member := range doc.Members {
		if v := r.member(member); v != nil {
			fields = append(fields, field{member.Key, v})
		}
	}
	return r.sealTop(newObject(fields), nil)
}

func (r *reader) member(m jsondoc.Member) *value {
	if m.Value != nil {
		return r.node(m.Value, place{r.name, m.Key, false})
	}
	v := &value{kind: list, items: make([]*value, len(m.Items))}
	for i, item := range m.Items {
		v.items[i] = r.node(item, place{r.name, m.Key, true})
	}
	path := []step{fieldStep(m.Key, v)}
	if v = r.tidyTop(v, path); v == nil {
		return nil
	}
	return r.sealTop(v, path)
}

// A place is all that a node's canonical form depends on, beside its text.
type place struct {
	reader, key string
	isItem      bool
}

// nodeForms holds a node's form in each place where it has stood, mostly one.
type nodeForms struct{ newest atomic.Pointer[nodeForm] }

type nodeForm struct {
	place place
	value *value
	older *nodeForm
}

func (r *reader) node(n *jsondoc.Node, at place) *value {
	forms := jsondoc.Memo(n, func(string) *nodeForms { return new(nodeForms) })
	for f := forms.newest.Load(); f != nil; f = f.older {
		if f.place == at {
			return f.value
		}
	}
	const usualDepth = 16
	v := parse(n.Raw)
	path := append(make([]step, 0, usualDepth), fieldStep(at.key, v))
	if at.isItem {
		path = append(path, step{to: v})
	}
	if v = r.tidy(v, path); v != nil {
		v = r.seal(v, path)
	}
	forms.newest.Store(&nodeForm{at, v, forms.newest.Load()})
	return v
}
