package redact_test

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/understudy/understudy/internal/jsondoc"
	"github.com/understudy/understudy/internal/jsonx"
	"github.com/understudy/understudy/internal/redact"
	"github.com/understudy/understudy/internal/traffic"
	"github.com/understudy/understudy/internal/wire"
	"github.com/understudy/understudy/llm"
)

// Keys are put together here, so that secret scanners leave this file alone.
var (
	random = strings.Repeat("Zq7", 12)
	apiKey = "sk-" + random
)

const credential = "made/up+credential-0042"

func plain() *redact.Redactor { return redact.New(redact.Options{}) }

func request(target, body string, header ...string) traffic.Request {
	u, err := url.Parse(target)
	if err != nil {
		panic(err)
	}
	r := traffic.Request{Method: http.MethodPost, URL: u, Header: http.Header{}, Raw: body}
	for i := 0; i < len(header); i += 2 {
		r.Header.Add(header[i], header[i+1])
	}
	return traffic.Split(r, new(jsondoc.Pool))
}

func TestShapes(t *testing.T) {
	for text, want := range map[string]string{
		"key " + apiKey + ".":                                    "key REDACTED.",
		`line\n` + apiKey:                                        `line\nREDACTED`,
		"AIza" + random:                                          "REDACTED",
		"id=AKIA" + strings.Repeat("Q7", 8):                      "id=REDACTED",
		"ghp_" + random + " ya29." + random + ".":                "REDACTED REDACTED.",
		"eyJ" + random + ".eyJ" + random + "." + random:          "REDACTED",
		"Authorization: Bearer " + random:                        "Authorization: Bearer REDACTED",
		"postgres://ada:hunter2@db/x":                            "postgres://ada:REDACTED@db/x",
		"https://s3/x?X-Amz-Signature=" + random + "&v=1":        "https://s3/x?X-Amz-Signature=REDACTED&v=1",
		"https://blob/x?sv=1&sig=" + random + "%3D":              "https://blob/x?sv=1&sig=REDACTED",
		"/v1/projects/acme-prod/locations/us/models":             "/v1/projects/REDACTED/locations/us/models",
		"arn:aws:bedrock:us-east-1:123456789012:profile/x":       "arn:aws:bedrock:us-east-1:REDACTED:profile/x",
		"-----BEGIN PRIVATE KEY-----\n" + random + "\nAb==\n---": "-----BEGIN PRIVATE KEY-----\nREDACTED\n---",
	} {
		assert.Equal(t, want, plain().Text(text))
		assert.Equal(t, want, plain().Text(want))
		assert.Len(t, plain().FindText(text), strings.Count(want, redact.Placeholder), text)
		assert.Empty(t, plain().FindText(want))
	}
	for _, text := range []string{
		"ta" + apiKey, "sk-learn-pipeline-with-scaling", "Bearer authentication-is-required", "http://localhost:8080/@me",
		"github.com/acme/projects/7", strings.Repeat("Ab9", 30) + "/AIza" + random,
	} {
		assert.Equal(t, text, plain().Text(text))
	}
}

func TestCredentialsAreRemovedWhereverElseTheyAppear(t *testing.T) {
	for name, first := range map[string]traffic.Request{
		"bearer":    request("/", "", "Authorization", "Bearer "+credential),
		"basic":     request("/", "", "Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte("ada:"+credential))),
		"api key":   request("/", "", "X-Goog-Api-Key", credential),
		"cookie":    request("/", "", "Cookie", "a=1; session="+credential),
		"project":   request("/", "", "OpenAI-Project", credential),
		"query":     request("/?key="+url.QueryEscape(credential), ""),
		"user":      request("https://"+url.UserPassword("ada", credential).String()+"@host/", ""),
		"json":      request("/", `{"note":"`+credential+`","login":{"clientSecret":"`+credential+`"}}`),
		"form":      request("/", "grant_type=x&client_secret="+url.QueryEscape(credential)),
		"multipart": request("/", "--b\r\nContent-Disposition: form-data; name=\"api_key\"\r\n\r\n"+credential+"\r\n--b--"),
		"xml":       request("/", "<r><SessionToken>"+credential+"</SessionToken></r>"),
	} {
		t.Run(name, func(t *testing.T) {
			r := plain()
			clean := r.Request(first)
			assert.NotContains(t, fmt.Sprint(clean.URL, clean.Header, clean.Body()), "credential-0042")
			assert.Equal(t, "a REDACTED b REDACTED", r.Text("a "+credential+" b "+url.QueryEscape(credential)))
			echo := request("/", `{"messages":["`+strings.ReplaceAll(credential, "/", `\/`)+`"]}`)
			assert.Equal(t, `{"messages":["REDACTED"]}`, r.Request(echo).Body())
			assert.NotEmpty(t, plain().Find([]traffic.Exchange{{Request: first}}))
			assert.Empty(t, plain().Find([]traffic.Exchange{{Request: clean}}))
		})
	}
}

func TestOrdinaryValuesAreNotLearned(t *testing.T) {
	r := plain()
	r.Request(request("/?page_token="+random, "", "Authorization", "Bearer test", "Idempotency-Key", random, "User-Agent", random))
	assert.Equal(t, "test "+random, r.Text("test "+random))
}

func TestDummyKeyGivesTheSameRequest(t *testing.T) {
	with := func(key string) string {
		clean := plain().Request(request("https://h/v1/projects/"+key+"/locations/us?alt=sse&key="+key, `{"api_key":"`+key+`","q":1}`, "X-Api-Key", key))
		return fmt.Sprint(clean.URL, " ", clean.Header, " ", clean.Body())
	}
	assert.Equal(t, `https://h/v1/projects/REDACTED/locations/us?alt=sse&key=REDACTED map[] {"api_key":"REDACTED","q":1}`, with(apiKey))
	assert.Equal(t, with(apiKey), with("x"))
}

func TestProjectIDsLeaveEveryGooglePath(t *testing.T) {
	for url, want := range map[string]string{
		"https://bigquery.googleapis.com/bigquery/v2/projects/acme-prod/queries":    "/bigquery/v2/projects/REDACTED/queries",
		"https://cloudresourcemanager.googleapis.com/v1/projects/acme:getIamPolicy": "/v1/projects/REDACTED:getIamPolicy",
		"https://gitlab.example/api/v4/projects/7/issues":                           "/api/v4/projects/7/issues",
	} {
		assert.Equal(t, want, plain().Request(request(url, "")).URL.Path)
	}
}

func TestOnlyListedHeadersAreStored(t *testing.T) {
	header := http.Header{
		"Set-Cookie": {"a=" + credential + "; Path=/", "b=2"}, "Openai-Organization": {"org-" + random}, "Date": {"today"},
		"Content-Type": {"application/json"}, "Retry-After": {"2"}, "X-Trace": {"t1"}, "X-Auth-Token": {"short"},
		"Location": {"https://s3/x?Signature=" + random + "1"},
	}
	r := redact.New(redact.Options{KeepHeaders: []string{"x-trace", "X-Auth-Token"}})
	got := r.Response(traffic.Response{Status: 429, Header: header, Pieces: []string{"org-" + random + " " + credential}, Broke: "no " + apiKey}, "anthropic")
	assert.Equal(t, traffic.Response{Status: 429, Pieces: []string{"REDACTED REDACTED"}, Broke: "no REDACTED", Header: http.Header{
		"Content-Type": {"application/json"}, "Retry-After": {"2"}, "X-Trace": {"t1"}, "X-Auth-Token": {"REDACTED"},
		"Location": {"https://s3/x?Signature=REDACTED"},
	}}, got)
}

func TestModelOutputIsNoCredential(t *testing.T) {
	message := `{"role":"assistant","content":[{"type":"thinking","signature":"` + apiKey + `"},{"type":"redacted_thinking","data":"` + apiKey + `"},` +
		`{"type":"tool_use","input":{"token":"` + credential + `","ssn":"1","name":"projects/p1/locations/us"}},{"type":"text","text":"{\"password\":\"x\"}"}]}`
	r := redact.New(redact.Options{Fields: []string{"ssn"}})
	for _, body := range []string{`{"messages":[` + message + `]}`, `{"method":"tools/call","params":{"arguments":{"token":"t","ssn":"1"}}}`} {
		sent := request("/", body)
		assert.Same(t, sent.JSON, r.Request(sent).JSON)
	}
	assert.Equal(t, []string{message}, r.Response(traffic.Response{Status: 200, Pieces: []string{message}}, "anthropic").Pieces)
}

func TestCredentialsBesideTheConversation(t *testing.T) {
	tools := `"tools":[{"type":"mcp","authorization":"a","headers":{"X-Team-Key":"b","Accept":"c"},"parameters":{"token":{"type":"string"}}}]`
	want := strings.NewReplacer(`"a"`, `"REDACTED"`, `"b"`, `"REDACTED"`).Replace(tools)
	assert.Equal(t, "{"+want+"}", plain().Request(request("/", "{"+tools+"}")).Body())
	assert.Equal(t, []string{"{" + want + "}"}, plain().Response(traffic.Response{Status: 200, Pieces: []string{"{" + tools + "}"}}, "openai-responses").Pieces)
	assert.Equal(t, []string{`{"access_token": "REDACTED", "token_type": "Bearer"}`},
		plain().Response(traffic.Response{Status: 200, Pieces: []string{`{"access_token": "t", "token_type": "Bearer"}`}}, llm.Other).Pieces)
}

func TestUsersAdditions(t *testing.T) {
	r := redact.New(redact.Options{
		Values: []string{"Ada", "ACT", "", "§"}, Fields: []string{"social_security"},
		Patterns: []*regexp.Regexp{regexp.MustCompile(`card (\d+)`), regexp.MustCompile(`[A-Z]{5,}|x*`)},
	})
	clean := r.Request(request("/?socialSecurity=1", `{"social-security":123,"messages":[{"role":"tool","content":"{\"social_security\":\"9\"}"},"Ada card 42 LOUDLY §"]}`))
	want := `{"social-security":0,"messages":[{"role":"tool","content":"{\"social_security\":\"REDACTED\"}"},"REDACTED card REDACTED REDACTED REDACTED"]}`
	assert.Equal(t, want, clean.Body())
	assert.Equal(t, "/?socialSecurity=REDACTED", clean.URL.String())
	assert.Equal(t, want, r.Request(request("/", want)).Body())
}

func TestASecretThatOverlapsItselfLeavesNoPart(t *testing.T) {
	for _, knownBefore := range []int{0, 50} {
		var values []string
		for i := range knownBefore {
			values = append(values, fmt.Sprint("other", i))
		}
		r := redact.New(redact.Options{Values: append(values, "4242-4242")})
		assert.Equal(t, "card REDACTED, REDACTED", r.Text("card 4242-4242-4242, 4242-4242"), knownBefore)
	}
}

func splitReply(framing wire.Framing, text string) traffic.Response {
	var frames []wire.Frame
	for _, c := range text {
		frames = append(frames, wire.Frame{Data: `{"delta":{"text":"` + string(c) + `"}}`})
	}
	return traffic.Response{Status: 200, Pieces: framing.Encode(frames, true), Streamed: true}
}

func TestSecretSplitAcrossEvents(t *testing.T) {
	for _, framing := range []wire.Framing{wire.SSE, wire.NDJSON, wire.EventStream} {
		reply := splitReply(framing, "a "+apiKey+" b "+credential+".")
		exchanges := []traffic.Exchange{{Request: request("/", ""), Response: reply}, {Request: request("/", "", "Api-Key", credential)}}
		clean := plain().Exchanges(exchanges)
		require.Len(t, clean[0].Response.Pieces, len(reply.Pieces))
		var text strings.Builder
		for _, piece := range clean[0].Response.Pieces {
			frame, _, err := framing.Decode(piece)
			require.NoError(t, err)
			text.WriteString(strings.TrimSuffix(strings.TrimPrefix(frame.Data, `{"delta":{"text":"`), `"}}`))
		}
		assert.Equal(t, "a REDACTED b REDACTED.", text.String())
		assert.Equal(t, []redact.Finding{{Place: "response 1, body", Kind: "API key"}, {Place: "request 2, header Api-Key", Kind: "credential"}}, plain().Find(exchanges))
		assert.Empty(t, plain().Find(clean))
	}
}

func TestAReplyInOnePieceLosesItsSecretsHoweverTheyAreSpelt(t *testing.T) {
	escaped := strings.NewReplacer("/", `\/`, "Z", `\u005a`, "d", `\u0064`, "s", `\u0073`)
	for _, body := range []string{
		`{"text":"` + apiKey + `"}`,
		`{"text":"` + credential + `"}`,
		`{"text":"` + escaped.Replace(apiKey) + `"}`,
		`{"text":"` + escaped.Replace(credential) + `"}`,
		`{"arguments":` + jsonx.Quote(`{"key":"`+escaped.Replace(credential)+`"}`) + `}`,
		`{"tools":[{"type":"mcp","authorization":"hunter2"}]}`,
		`{"tools":[{"type":"mcp","headers":{"X-Key":"hunter2"}}]}`,
		`{"tool\u0073":[{"authorization":"hunter2"}]}`,
		"data: {\"text\":\"" + credential[:9] + "\"}\n\ndata: {\"text\":\"" + credential[9:] + "\"}\n\n",
	} {
		r := plain()
		r.LearnValue(credential)
		clean := r.Response(traffic.Response{Status: http.StatusOK, Pieces: []string{body}}, llm.OpenAIResponses)
		assert.Contains(t, clean.Pieces[0], redact.Placeholder, body)
	}
}

func TestFindNamesThePlaceAndNotTheSecret(t *testing.T) {
	assert.Equal(t, []redact.Finding{{Place: "line 3", Kind: "API key"}}, plain().FindText("a\n\nkey: "+apiKey+"\n"+apiKey))
	sent := request("/?key=<KEY>", `{"messages":["hi","`+apiKey+`"]}`, "Authorization", "Bearer <OPENAI_API_KEY_FOR_TESTS>")
	assert.Equal(t, []redact.Finding{{Place: "request 1, messages[1]", Kind: "API key"}}, plain().Find([]traffic.Exchange{{Request: sent}}))
}

func TestNodesAreRedactedOnceAndAgainForANewSecret(t *testing.T) {
	r := plain()
	sent := request("/", `{"messages":["`+apiKey+`","`+credential+`"]}`)
	first := r.Request(sent).JSON.Items("messages")
	assert.Same(t, sent.JSON.Items("messages")[1], first[1])
	r.LearnValue(credential)
	second := r.Request(sent).JSON.Items("messages")
	assert.Same(t, first[0], second[0])
	assert.Equal(t, `"REDACTED"`, second[1].Raw)
	assert.Contains(t, plain().Request(sent).Body(), credential, "another redactor has its own verdict")
}

func TestConcurrentUse(t *testing.T) {
	r := plain()
	shared := request("/", `{"messages":["`+apiKey+`"]}`)
	var group sync.WaitGroup
	for i := range 32 {
		group.Go(func() {
			key := fmt.Sprintf("%s-%03d", credential, i)
			assert.Equal(t, `{"a":"REDACTED"}`, r.Request(request("/", `{"a":"`+key+`"}`, "X-Api-Key", key)).Body())
			assert.Equal(t, `{"messages":["REDACTED"]}`, r.Request(shared).Body())
		})
	}
	group.Wait()
}

func FuzzBody(f *testing.F) {
	f.Add(`{"token":"t","messages":["` + apiKey + `"],"a":"{\"password\":\"p\"}"}`)
	f.Add("password=1&b=://u:p@h")
	f.Add("data: {\"text\":\"Bearer " + random + "\"}\n\n")
	f.Fuzz(func(t *testing.T, body string) {
		exchanges := []traffic.Exchange{{Request: request("/", body), Response: traffic.Response{Pieces: []string{body}}}}
		clean := plain().Exchanges(exchanges)
		if jsonx.Valid(body) {
			require.True(t, jsonx.Valid(clean[0].Request.Body()))
			require.True(t, jsonx.Valid(clean[0].Response.Pieces[0]))
		}
		plain().Find(exchanges)
		plain().FindText(body)
	})
}
