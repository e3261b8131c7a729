package redact

import (
	"cmp"
	"encoding/base64"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/understudy/understudy/internal/rewrite"
)

// Learn notes the credentials in a request's or response's headers and in a URL.
// Either may be nil. Request and Response call it themselves.
func (r *Redactor) Learn(header http.Header, u *url.URL) {
	for name, values := range header {
		r.learnHeader(headerNamed(name), values)
	}
	if u == nil {
		return
	}
	if u.User != nil {
		password, _ := u.User.Password()
		r.LearnValue(password)
		r.LearnValue(u.User.Username())
	}
	if u.RawQuery != "" {
		r.queryHits(u.RawQuery)
	}
}

func (r *Redactor) learnHeader(name *headerName, values []string) {
	if !r.isSecret(name) || name.lower == "content-type" {
		return
	}
	for _, value := range values {
		switch name.lower {
		case "set-cookie":
			value, _, _ = strings.Cut(value, ";") // the rest are attributes
			fallthrough
		case "cookie":
			for cookie := range strings.SplitSeq(value, ";") {
				_, cookie, _ = strings.Cut(cookie, "=")
				r.LearnValue(strings.Trim(cookie, `" `))
			}
		default:
			r.learnCredential(value)
		}
	}
}

func (r *Redactor) isSecret(name *headerName) bool {
	return name.isCredential || slices.Contains(r.fields, name.folded)
}

// learnCredential learns a value that may start with an authorization scheme.
func (r *Redactor) learnCredential(value string) {
	scheme, token, _ := strings.Cut(value, " ")
	switch strings.ToLower(scheme) {
	case "aws4-hmac-sha256": // the signature is new each time, and of no use for another request
		_, token, _ = strings.Cut(token, "Credential=")
		value, _, _ = strings.Cut(token, "/")
	case "basic":
		pair, _ := base64.StdEncoding.DecodeString(token)
		user, password, _ := strings.Cut(string(pair), ":")
		r.LearnValue(cmp.Or(password, user))
		value = token
	case "bearer", "token", "key", "api-key", "apikey", "bot":
		value = strings.Trim(strings.TrimPrefix(token, "token="), `"`)
	default: // an API's own scheme, such as DeepL-Auth-Key
		if !strings.Contains(token, " ") {
			r.LearnValue(token)
		}
	}
	r.LearnValue(strings.TrimSpace(value))
}

// Header learns the credentials in header, and returns the headers that may be stored.
func (r *Redactor) Header(header http.Header) http.Header { return r.HeaderLike(header, nil) }

// HeaderLike is Header, but returns like itself if that is what may be stored.
func (r *Redactor) HeaderLike(header, like http.Header) http.Header {
	type field struct{ name, value string }
	kept := make([]field, 0, 8)
	for name, values := range header {
		h := headerNamed(name)
		if r.learnHeader(h, values); h.isStored || slices.Contains(r.headers, h.lower) {
			for _, value := range values {
				if r.isSecret(h) {
					value = Placeholder
				}
				kept = append(kept, field{name, value})
			}
		}
	}
	same := like != nil && len(like) == len(kept)
	for i := range kept { // only now is every credential known
		f := &kept[i]
		f.value = r.Text(f.value)
		// A repeated name would make the counts agree though like has another header.
		same = same && len(header[f.name]) == 1 && slices.Equal(like[f.name], []string{f.value})
	}
	if same {
		return like
	}
	stored := http.Header{}
	for _, f := range kept {
		stored.Add(f.name, f.value)
	}
	return stored
}

// URL returns a copy of u without its secrets.
func (r *Redactor) URL(u *url.URL) *url.URL {
	clean := *u
	clean.User, clean.Fragment, clean.RawFragment = nil, "", ""
	if u.RawQuery != "" {
		var edits []rewrite.Edit
		for _, h := range r.queryHits(u.RawQuery) {
			edits = append(edits, rewrite.Edit{Start: h.start, End: h.end, With: Placeholder})
		}
		clean.RawQuery = r.Text(rewrite.Apply(u.RawQuery, edits))
	}
	clean.Host, clean.Opaque = r.host(u), r.Text(u.Opaque)
	if clean.Path = r.path(u, u.Path); clean.Path != u.Path && u.RawPath != "" {
		clean.RawPath = r.path(u, u.RawPath) // url ignores it unless it is an encoding of Path
	}
	return &clean
}

// path also hides the project in any Google API. On other hosts "projects/7" is
// no account, so there only Vertex's projects/P/locations is known for one.
func (r *Redactor) path(u *url.URL, path string) string {
	if before, rest, ok := strings.Cut(path, "/projects/"); ok && rest != "" && strings.HasSuffix(u.Hostname(), ".googleapis.com") {
		project, _, _ := strings.Cut(rest, "/")
		if i := strings.LastIndexByte(project, ':'); i >= 0 && project == rest {
			project = project[:i] // a method follows, as in projects/P:getIamPolicy
		}
		path = before + "/projects/" + Placeholder + rest[len(project):]
	}
	return r.Text(path)
}

// host keeps the port, since a URL with a placeholder there would not parse.
func (r *Redactor) host(u *url.URL) string {
	if name := u.Hostname(); r.Text(name) != name {
		return strings.Replace(u.Host, name, r.Text(name), 1)
	}
	return u.Host
}
