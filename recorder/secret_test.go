package recorder_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/understudy/understudy/recorder"
	"github.com/understudy/understudy/recorder/cassette"
)

// planted are made-up secrets, one for each way in which they travel.
var planted = map[string]string{
	"header":    "hdr0a1b2c3d4e5f6g7h8i9j",
	"query":     "qry0a1b2c3d4e5f6g7h8i9j",
	"field":     "fld7Qx",
	"form":      "frm7Qx",
	"shape":     "sk-" + "proj-Zq4mT8vLw2Xc9Rb7Nd3Kf6Hy1Js5Gp0AeUoIiWw",
	"signature": "5f2b8c1d9e0a7b3c4d6e8f1a2b3c4d5e6f708192a3b4c5d6e7f8091a2b3c4d5e",
	"project":   "acme-prod-4711",
}

// receivedSecrets come from the provider.
var receivedSecrets = []string{"cookie1value", "cookie2value", "org-madeup", "proj_madeup", "issued9token"}

func sendSecrets(t *testing.T, r *recorder.Recorder, s map[string]string) {
	t.Helper()
	for _, got := range []result{
		send(r.Client(), request(t, "POST", "https://login.example/token", "grant_type=refresh&client_secret="+s["form"], "Content-Type", "application/x-www-form-urlencoded")),
		send(r.Client(), request(t, "POST", "https://tool.example/search?key="+s["query"], fmt.Sprintf(`{"q":"a","api_key":%q}`, s["field"]))),
		send(r.Client(), request(t, "GET", "https://files.example/a.png?X-Amz-Signature="+s["signature"], "")),
		send(r.Client(), request(t, "GET", "https://cloud.example/v1/projects/"+s["project"]+"/locations/us/models", "")),
		post(t, r, askStreamed("Are "+s["header"]+" and "+s["shape"]+" valid?"), "Authorization", "Bearer "+s["header"]),
	} {
		assert.Equal(t, 200, got.status, got.body())
	}
}

func secretUpstream() *upstream {
	token := jsonReply(200, `{"access_token":"issued9token"}`)
	maps.Copy(token.header, map[string][]string{
		"Set-Cookie": {"a=cookie1value", "b=cookie2value"}, "Openai-Organization": {"org-madeup"}, "Openai-Project": {"proj_madeup"},
	})
	key, ok := planted["header"], jsonReply(200, `{}`)
	return answers(token, jsonReply(200, `{"echo":"`+planted["query"]+`"}`), ok, ok, streams(delta("No: "+key[:9]), delta(key[9:]), finish, done))
}

func assertNoSecrets(t *testing.T, texts ...string) {
	t.Helper()
	for _, text := range texts {
		for kind, secret := range planted {
			assert.NotContains(t, text, secret, kind)
		}
		assert.NotContains(t, text, planted["header"][:9])
		for _, secret := range receivedSecrets {
			assert.NotContains(t, text, secret)
		}
	}
}

func TestPlantedSecretsReachNoFileAndDummiesStillMatch(t *testing.T) {
	path := tempPath(t)
	r := recording(t, path, secretUpstream())
	sendSecrets(t, r, planted)
	require.NoError(t, r.Close())
	marshalled, err := json.Marshal(r.Transcript())
	require.NoError(t, err)
	assertNoSecrets(t, contents(t, path), r.Transcript().String(), string(marshalled))

	r = replaying(t, path)
	sendSecrets(t, r, map[string]string{
		"header": r.Key("ANY"), "query": "x", "field": "x", "form": "x", "shape": r.Key("ANY"), "signature": "0", "project": "test-project",
	})
	assert.NoError(t, r.Close())
}

func TestSecretsReachNoMessageOrKeptFile(t *testing.T) {
	r := recording(t, tempPath(t), secretUpstream())
	sendSecrets(t, r, planted)
	message := r.Discard("the agent printed " + planted["header"]).Error()
	assertNoSecrets(t, message, contents(t, keptFile(t, message)))

	r = replaying(t, record(t, answers(says("a")), ask("hi")))
	got := post(t, r, ask("my key is "+planted["header"]), "X-Api-Key", planted["header"])
	assertNoSecrets(t, got.body(), r.Close().Error(), r.Transcript().String())
}

func TestWhatOnlyLooksSecretReplaysUnchanged(t *testing.T) {
	body := `{"choices":[{"index":0,"finish_reason":"tool_calls","message":{"role":"assistant",` +
		`"reasoning_details":[{"signature":"Ab3` + planted["shape"] + `Zz"}],` +
		`"tool_calls":[{"id":"c","type":"function","function":{"name":"next_page","arguments":"{\"token\":\"page-2\"}"}}]}}]}`
	r := replaying(t, record(t, answers(jsonReply(200, body)), ask("hi")))
	assert.Equal(t, body, post(t, r, ask("hi")).body())
}

func TestUsersAddTheirOwnSecrets(t *testing.T) {
	answer := jsonReply(200, `{"pin":"9021","note":"for EMP-31337 of Initech"}`)
	answer.header.Set("X-Next-Page", "2")
	path := tempPath(t)
	r := recording(t, path, answers(answer),
		recorder.WithSecrets("Initech"), recorder.WithSecretPattern(`EMP-\d+`), recorder.WithSecretFields("pin"), recorder.WithStoredHeaders("X-Next-Page"))
	assert.Equal(t, answer.pieces[0], send(r.Client(), request(t, "GET", "https://hr.example/me", "")).body(), "the live client gets the real thing")
	require.NoError(t, r.Close())

	got := send(replaying(t, path).Client(), request(t, "GET", "https://hr.example/me", ""))
	assert.JSONEq(t, `{"pin":"REDACTED","note":"for REDACTED of REDACTED"}`, got.body())
	assert.Equal(t, "2", got.header.Get("X-Next-Page"))
}

func TestAMissThatRedactionCausedSaysSo(t *testing.T) {
	path := tempPath(t)
	run := func(r *recorder.Recorder) error {
		login := send(r.Client(), request(t, "GET", "https://tool.example/login", ""))
		post(t, r, ask("The tool said "+login.body()))
		return r.Close()
	}
	provider := func() *upstream { return answers(jsonReply(200, `{"password":"short"}`), says("a")) }
	require.NoError(t, run(recording(t, path, provider())))
	assert.ErrorContains(t, run(replaying(t, path)), "record again with recorder.WithSecrets(value)")
	require.NoError(t, run(recording(t, path, provider(), recorder.WithSecrets("short"))))
	assert.NoError(t, run(replaying(t, path)))

	r := replaying(t, record(t, answers(says("a")), ask("Use sk-madeUp0123456789abcdefghij")))
	post(t, r, ask("Use dummy"))
	assert.ErrorContains(t, r.Close(), "recorder.WithSecrets(standIn)")
}

func TestSecretsInLessUsualPlaces(t *testing.T) {
	const secret = "Zq8madeUpSecretValue0123456"
	echo := jsonReply(200, `{"seen":"`+secret+`"}`)
	pointing := func(name, value string) reply { return reply{status: 201, header: http.Header{name: {value}}} }
	for name, c := range map[string]struct {
		authorization string
		answer        reply
	}{
		"an API's own scheme":   {"DeepL-Auth-Key " + secret, echo},
		"a quoted token":        {`Token token="` + secret + `"`, echo},
		"a location's query":    {"", pointing("Location", "https://tool.example/next?token="+secret)},
		"a location's fragment": {"", pointing("Location", "https://tool.example/next#access_token="+secret)},
		"a link":                {"", pointing("Link", "<https://tool.example/next?client_secret="+secret+">; rel=next")},
		"a URL in a body":       {"", jsonReply(200, `{"download":"https://tool.example/file?v=1\u0026token=`+secret+`"}`)},
		"a secret with a date":  {"", jsonReply(200, `{"client_secret":{"value":"`+secret+`","expires_at":1}}`)},
	} {
		path := tempPath(t)
		r := recording(t, path, answers(c.answer))
		send(r.Client(), request(t, "GET", "https://tool.example/", "", "Authorization", c.authorization))
		require.NoError(t, r.Close())
		assert.NotContains(t, contents(t, path), secret, name)
	}
}

func TestAReplaysTranscriptLosesSecretsThatTheRecordingKept(t *testing.T) {
	path := record(t, answers(says("the word is swordfish")), ask("hi"))
	answer := func(opts ...recorder.Option) string {
		r := replaying(t, path, opts...)
		post(t, r, ask("hi"))
		require.NoError(t, r.Close())
		return r.Transcript().Answer()
	}
	assert.Equal(t, "the word is swordfish", answer())
	assert.Equal(t, "the word is REDACTED", answer(recorder.WithSecrets("swordfish")))
	assert.Equal(t, "the word is REDACTED", answer(recorder.WithSecretPattern(`sword\w+`)))

	edited := strings.ReplaceAll(contents(t, path), "swordfish", "sk-"+strings.Repeat("Zq7", 12))
	require.NoError(t, os.WriteFile(path, []byte(edited), 0o600))
	assert.Equal(t, "the word is REDACTED", answer())
}

func TestOnlyARecorderVouchesThatACassetteIsRedacted(t *testing.T) {
	path := record(t, answers(says("a")), ask("hi"))
	assert.Contains(t, contents(t, path), "\nchecksum ")
	c, err := cassette.Load(path)
	require.NoError(t, err)
	c.Exchanges[0].Response.Pieces = []string{completion("sk-" + strings.Repeat("Zq7", 12))}
	require.NoError(t, c.Save(path))

	r := replaying(t, path)
	post(t, r, ask("hi"))
	require.NoError(t, r.Close())
	assert.Equal(t, "REDACTED", r.Transcript().Answer())
}

func TestDamagedJSONThatWasSavedFromCodeIsRefused(t *testing.T) {
	path := record(t, answers(says("a")), ask("hi"))
	c, err := cassette.Load(path)
	require.NoError(t, err)
	c.Exchanges[0].Request.JSON.Members[0].Value.Raw = `"m","n":1`
	require.NoError(t, c.Save(path))
	_, err = recorder.Open(path)
	assert.ErrorContains(t, err, "the JSON on this line is damaged")
}

func TestAReplaysTranscriptLosesACredentialThatOnlyTheReplaySent(t *testing.T) {
	const token = "tok0a1b2c3d4e5f6g7h8i9j"
	for name, first := range map[string]reply{
		"whole":    says("use " + token),
		"split":    streams(delta("use "+token[:9]), delta(token[9:]), "data: [DONE]\n\n"),
		"an error": jsonReply(http.StatusBadRequest, `{"error":{"message":"use `+token+`"}}`),
	} {
		r := replaying(t, record(t, answers(first, says("b")), ask("first"), ask("second")))
		post(t, r, ask("first"))
		post(t, r, ask("second"), "Authorization", "Bearer "+token)
		require.NoError(t, r.Close())
		assert.Contains(t, r.Transcript().String(), "use REDACTED", name)
	}
}
