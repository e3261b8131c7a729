// Package gemini speaks Google's generateContent API, on the Gemini Developer
// API and on Vertex AI.
package gemini

import (
	"net/http"
	"net/url"
	"path"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/understudy/understudy/internal/wire"
	"github.com/understudy/understudy/llm"
)

const (
	developerHost = "generativelanguage.googleapis.com"
	keyHeader     = "X-Goog-Api-Key"

	methodGenerate = "generateContent"
	methodStream   = "streamGenerateContent"
)

type dialect struct{}

// New returns the dialect.
func New() wire.Dialect { return dialect{} }

func (dialect) Name() llm.Dialect { return llm.Gemini }

func (dialect) Vendors() []wire.Vendor {
	gemini := wire.Vendor{
		Name:        "gemini",
		BaseURL:     "https://" + developerHost,
		BaseURLVars: []string{"GOOGLE_GEMINI_BASE_URL", "GOOGLE_VERTEX_BASE_URL"},
		KeyVars:     []string{"GEMINI_API_KEY", "GOOGLE_API_KEY"},
	}
	google := gemini
	google.Name = "google"
	return []wire.Vendor{gemini, google}
}

func (dialect) Routes(r *wire.Request) bool {
	model, method := target(r.URL)
	return r.Method == http.MethodPost && model != "" && (method == methodGenerate || method == methodStream)
}

func (dialect) Recognises(r *wire.Request) bool {
	// Google's other methods, such as making a cache, carry contents too.
	last := path.Base(r.URL.Path)
	if r.Method != http.MethodPost || last == "cachedContents" || strings.HasSuffix(last, "Tokens") {
		return false
	}
	contents := r.Body.Items("contents")
	if len(contents) == 0 {
		return false
	}
	first := gjson.Get(contents[0].Raw, "parts.0")
	return first.Get("text").Type == gjson.String || field(first, "inlineData").IsObject() || field(first, "fileData").IsObject()
}

func (dialect) Framing(r *wire.Request) wire.Framing {
	switch {
	case queryHas(r.URL, "alt=sse") && !strings.HasSuffix(r.URL.Path, ":"+methodGenerate):
		return wire.SSECRLF
	case strings.HasSuffix(r.URL.Path, ":"+methodStream):
		return wire.JSONArray
	}
	return wire.Whole
}

// target reads a path that ends in models/{model} or models/{model}:{method}.
func target(u *url.URL) (model, method string) {
	for _, collection := range []string{"/models/", "/tunedModels/", "/endpoints/"} {
		if i := strings.LastIndex(u.Path, collection); i >= 0 {
			model = u.Path[i+len(collection):]
			if colon := strings.LastIndexByte(model, ':'); colon >= 0 {
				return model[:colon], model[colon+1:]
			}
			return model, ""
		}
	}
	return "", ""
}

func onVertex(u *url.URL) bool {
	return strings.Contains(u.Path, "/publishers/") || strings.Contains(u.Path, "/locations/")
}

// queryHas searches the text, since Google's "$alt=json;enum-encoding=int" is
// no query that net/url parses.
func queryHas(u *url.URL, setting string) bool {
	query, _ := url.QueryUnescape(u.RawQuery) // a broken query has no settings
	return strings.Contains(query, setting)
}

// A version is the number in a model's name: 2.5 for gemini-2.5-flash, and 0
// for an alias such as gemini-flash-latest.
type version float64

func versionOf(model string) version {
	_, rest, _ := strings.Cut(model, "gemini-")
	digits, _, _ := strings.Cut(rest, "-")
	number, _ := strconv.ParseFloat(digits, 64) // 0 for a word
	return version(number)
}

// mayReach reports whether the model is that recent, or an alias that may be.
func (v version) mayReach(least version) bool { return v == 0 || v >= least }
