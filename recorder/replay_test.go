package recorder_test

import (
	"fmt"
	"io"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/understudy/understudy/recorder"
	"github.com/understudy/understudy/recorder/cassette"
)

const full = `{"model":"m1","messages":[{"role":"system","content":"Be brief."},{"role":"user","content":"hi"}],` +
	`"tools":[{"type":"function","function":{"name":"add","description":"Adds numbers."}}]}`

func TestEverythingTheModelSeesMatters(t *testing.T) {
	for _, change := range [][2]string{{"m1", "m2"}, {"brief", "wordy"}, {"Adds", "Sums"}, {`"hi"`, `"hi!"`}, {`"model"`, `"novel":1,"model"`}} {
		changed := strings.Replace(full, change[0], change[1], 1)

		r := replaying(t, record(t, answers(says("old")), full))
		got := post(t, r, changed)
		assert.Equal(t, 400, got.status)
		assert.Equal(t, "unmatched", got.header.Get("X-Understudy-Error"))
		assert.Equal(t, "false", got.header.Get("X-Should-Retry"))
		assert.Contains(t, r.Transcript().Steps[0].Error.Message, "request 1 differs")
		assert.ErrorContains(t, r.Close(), "request 1 differs")

		r = replaying(t, record(t, answers(says("old"), says("new")), full, changed))
		assert.Equal(t, completion("new"), post(t, r, changed).body())
		assert.Equal(t, completion("old"), post(t, r, full).body())
		assert.NoError(t, r.Close())
	}
}

func TestSpellingDoesNotMatter(t *testing.T) {
	r := replaying(t, record(t, answers(says("a")), afterLookup("call_1", `{"id":7,"tier":"gold"}`)))
	respelled := strings.Replace(afterLookup("call_2", `{"tier": "gold", "id": 7}`), `{"model":"m",`, `{"tool_choice": "auto", "model": "m",`, 1)
	respelled = strings.Replace(respelled, `"content":"hi"`, `"content":[{"text":"hi","type":"text"}]`, 1)
	assert.Equal(t, completion("a"), post(t, r, respelled, "X-Stainless-Os", "Windows", "Idempotency-Key", "77").body())
	assert.NoError(t, r.Close())
}

func afterLookup(callID, result string) string {
	return fmt.Sprintf(`{"model":"m","messages":[{"role":"system","content":%q},{"role":"user","content":"hi"},`+
		`{"role":"assistant","tool_calls":[{"id":%[2]q,"type":"function","function":{"name":"resolve_customer","arguments":"{}"}}]},`+
		`{"role":"tool","tool_call_id":%[2]q,"content":%q}]}`, strings.Repeat("Be helpful. ", 500), callID, result)
}

func TestAMissShowsThePlaceAndBothValues(t *testing.T) {
	path := record(t, answers(says("a"), says("b")), ask("hi"), afterLookup("c", `{"customer_id":"C-1007"}`))
	var hooked []error
	t.Chdir(strings.TrimSuffix(path, "c.txtar"))
	r := replaying(t, "c.txtar", recorder.WithRecordCommand("make record"), recorder.WithFailureHook(func(err error) { hooked = append(hooked, err) }))
	post(t, r, ask("hi"))
	post(t, r, afterLookup("c", `{"customer_id":"C-2001"}`))
	const want = `replay: request 2 differs from c.txtar
  messages[3] (result of resolve_customer) .customer_id
    recorded: "C-1007"
    sent:     "C-2001"
  If the change is intended: make record`
	require.Len(t, hooked, 1)
	assert.EqualError(t, hooked[0], want)
	assert.EqualError(t, r.Close(), want+"\nreplay: the run left 1 exchange of 2 unused in c.txtar")
}

func TestAMissNamesTheOptionThatWouldHelp(t *testing.T) {
	for option, values := range map[string][2]string{
		"WithVolatileUUIDs()":      {"0b9f6c1e-7a54-4c1b-9d0e-3f2a5b6c7d8e", "5d1c2b3a-1111-4222-8333-944455566677"},
		"WithVolatileTimestamps()": {"Today is 2026-03-01.", "Today is 2026-03-02."},
	} {
		r := replaying(t, record(t, answers(says("a")), ask(values[0])))
		post(t, r, ask(values[1]))
		assert.ErrorContains(t, r.Close(), "recorder."+option)
	}
}

func TestIdenticalRequestsAreAnsweredInOrder(t *testing.T) {
	for _, status := range []int{500, 429} {
		r := replaying(t, record(t, answers(jsonReply(status, `{}`), says("a")), ask("hi"), ask("hi")))
		assert.Equal(t, status, post(t, r, ask("hi")).status)
		assert.Equal(t, 200, post(t, r, ask("hi")).status)
		assert.Equal(t, 400, post(t, r, ask("hi")).status)
		assert.ErrorContains(t, r.Close(), "request 3 (POST /v1/chat/completions) repeats exchange 1")
	}
}

func TestIndependentRequestsMayComeAtOnce(t *testing.T) {
	const requests = 64
	up := answers()
	var bodies []string
	for i := range requests {
		bodies, up.replies = append(bodies, ask(fmt.Sprint(i))), append(up.replies, says(fmt.Sprint(i)))
	}
	r := replaying(t, record(t, up, bodies...))
	var all sync.WaitGroup
	for i := requests - 1; i >= 0; i-- {
		all.Go(func() { assert.Equal(t, completion(fmt.Sprint(i)), post(t, r, bodies[i]).body()) })
	}
	all.Wait()
	assert.NoError(t, r.Close())
}

func TestUnusedExchangesAreListed(t *testing.T) {
	path := record(t, answers(says("one"), says("two"), says("three")), ask("1"), ask("2"), ask("3"))
	r := replaying(t, path)
	post(t, r, ask("1"))
	post(t, r, ask("3"))
	err := r.Close()
	assert.ErrorContains(t, err, "left 1 exchange of 3 unused")
	assert.ErrorContains(t, err, `exchange 2: POST /v1/chat/completions, where the model says "two"`)

	err = replaying(t, path).Close()
	assert.ErrorContains(t, err, "exchange 3:")
	assert.ErrorContains(t, err, "No request came at all")
	assert.NoError(t, replaying(t, path, recorder.WithUnusedAllowed()).Close())
}

func TestEventBoundariesAndBreaksAreReplayed(t *testing.T) {
	five := []string{delta("a"), delta("b"), delta("c"), finish, done}
	broken := streams(five[:2]...)
	broken.err = fmt.Errorf("reading from 127.0.0.1:4711: %w", io.ErrUnexpectedEOF)
	r := replaying(t, record(t, answers(broken, streams(five...)), askStreamed("hi"), askStreamed("hi")))

	got := post(t, r, askStreamed("hi"))
	assert.Equal(t, five[:2], got.reads)
	assert.ErrorIs(t, got.err, io.ErrUnexpectedEOF)
	got = post(t, r, askStreamed("hi"))
	assert.Equal(t, five, got.reads)
	assert.NoError(t, got.err)
}

func TestACassetteInMemoryCanBeShared(t *testing.T) {
	t.Setenv("UNDERSTUDY_RECORD", "all")
	recorded, err := cassette.Load(record(t, answers(says("a")), ask("run-1")))
	require.NoError(t, err)
	loose := replaying(t, "", recorder.WithCassette(recorded), recorder.WithVolatilePattern(`run-\d`))
	strict := replaying(t, "", recorder.WithCassette(recorded))
	assert.Equal(t, 200, post(t, loose, ask("run-2")).status)
	assert.Equal(t, 400, post(t, strict, ask("run-2")).status)
	assert.ErrorContains(t, strict.Close(), "differs from the cassette")
}

func TestTheTranscriptHoldsWhatThisRunSent(t *testing.T) {
	r := replaying(t, record(t, answers(says("About run-1.")), ask("run-1")), recorder.WithVolatilePattern(`run-\d`))
	post(t, r, ask("run-2"))
	require.NoError(t, r.Close())
	step := r.Transcript().Steps[0]
	assert.Equal(t, "run-2", step.Request.Messages[0].Text())
	assert.Equal(t, "About run-2.", step.Text())
}

func TestLargeBodiesReplay(t *testing.T) {
	if testing.Short() {
		t.Skip("it moves 25 MB several times")
	}
	image, event := askStreamed(strings.Repeat("QUJD", 5<<20)), delta(strings.Repeat("word ", 1<<20))
	r := replaying(t, record(t, answers(streams(event, finish, done)), image))
	assert.Less(t, len(post(t, r, strings.Replace(image, `D"`, `E"`, 1)).body()), 2000, "a miss dumps no body")
	assert.True(t, post(t, r, image).body() == event+finish+done)
}

func TestAHeaderThatNamesTheOperationMatters(t *testing.T) {
	for _, name := range []string{"X-Amz-Target", "SOAPAction", "X-HTTP-Method-Override", "X-Goog-Upload-Command", "Range"} {
		call := func(r *recorder.Recorder, operation string) int {
			return send(r.Client(), request(t, "POST", "https://tool.example/", `{"Key":"7"}`, name, operation)).status
		}
		path := tempPath(t)
		r := recording(t, path, answers(jsonReply(200, `{}`)))
		call(r, "GetItem")
		require.NoError(t, r.Close())

		r = replaying(t, path)
		assert.Equal(t, 400, call(r, "DeleteItem"), name)
		assert.Equal(t, 200, call(r, "GetItem"), name)
		assert.ErrorContains(t, r.Close(), "DeleteItem")
	}
}
