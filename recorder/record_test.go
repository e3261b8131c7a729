package recorder_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"mime/multipart"
	"net/http"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/understudy/understudy/internal/limit"
	"github.com/understudy/understudy/internal/pieces"
	"github.com/understudy/understudy/internal/playback"
	"github.com/understudy/understudy/llm"
	"github.com/understudy/understudy/recorder"
	"github.com/understudy/understudy/recorder/cassette"
)

func TestOnlyAGoodRunReplacesTheCassette(t *testing.T) {
	overloaded := `data: {"error":{"message":"overloaded","type":"server_error"}}` + "\n\n"
	broken := streams(delta("Hel"))
	broken.err = io.ErrUnexpectedEOF
	for name, c := range map[string]struct {
		reply reply
		want  string
	}{
		"401":                  {jsonReply(401, `{"error":{"message":"bad key"}}`), "auth (HTTP 401): bad key"},
		"an error inside 200":  {jsonReply(200, `{"error":{"message":"overloaded"}}`), "overloaded"},
		"an error in a stream": {streams(delta("Hel"), overloaded), "overloaded"},
		"a broken stream":      {broken, "unexpected EOF"},
		"a clean early end":    {streams(delta("Hel"), delta("lo")), "ended before the reply was finished"},
		"no response":          {reply{err: playback.ErrReset}, "connection reset"},
	} {
		t.Run(name, func(t *testing.T) {
			path := record(t, answers(says("good")), ask("hi"))
			before := contents(t, path)

			r := recording(t, path, answers(c.reply))
			post(t, r, askStreamed("hi"))
			err := r.Close()
			require.ErrorContains(t, err, c.want)
			assert.ErrorContains(t, err, "WithErrorsRecorded")
			assert.Equal(t, before, contents(t, path))
			kept, err := cassette.Load(keptFile(t, err.Error()))
			require.NoError(t, err)
			assert.Len(t, kept.Exchanges, 1)

			r = recording(t, path, answers(c.reply), recorder.WithErrorsRecorded())
			live := post(t, r, askStreamed("hi"))
			require.NoError(t, r.Close())
			r = replaying(t, path)
			assert.Equal(t, live, post(t, r, askStreamed("hi")))
			require.NoError(t, r.Close())
		})
	}
}

func TestASuccessBesideTheConversationHidesNoError(t *testing.T) {
	r := recording(t, tempPath(t), answers(jsonReply(401, `{}`), jsonReply(200, `{}`)))
	post(t, r, ask("hi"))
	send(r.Client(), request(t, "POST", "https://logs.example/ingest", `{}`))
	assert.ErrorContains(t, r.Close(), "request 1 (POST /v1/chat/completions) ended in an error")
}

func TestNoTrafficAndDiscardSaveNothing(t *testing.T) {
	path := tempPath(t)
	assert.ErrorContains(t, recording(t, path, answers()).Close(), "no request came")

	r := recording(t, path, answers(says("a")))
	post(t, r, ask("hi"))
	err := r.Discard("the agent exited with status 1")
	assert.ErrorContains(t, err, "was not saved: the agent exited with status 1")
	assert.Equal(t, err, r.Close())
	assert.NoFileExists(t, path)
	assert.ErrorContains(t, post(t, r, ask("hi")).err, "closed")
	assert.Equal(t, "a", r.Transcript().Answer())
}

func TestARecordingSurvivesAFailedSave(t *testing.T) {
	path := tempPath(t)
	r := recording(t, path, answers(says("paid for")))
	post(t, r, ask("hi"))
	require.NoError(t, os.Mkdir(path, 0o700))
	err := r.Close()
	require.Error(t, err)
	assert.Contains(t, contents(t, keptFile(t, err.Error())), "paid for")
}

func TestModes(t *testing.T) {
	path := tempPath(t)
	run := func(mode string) (calls int64) {
		t.Setenv("UNDERSTUDY_RECORD", mode)
		up := answers(says(mode))
		r, err := recorder.Open(path, recorder.WithTransport(up))
		require.NoError(t, err)
		post(t, r, ask("hi"))
		require.NoError(t, r.Close())
		return up.calls.Load()
	}
	_, err := recorder.Open(path)
	require.ErrorIs(t, err, fs.ErrNotExist)
	assert.ErrorContains(t, err, "UNDERSTUDY_RECORD=all")

	assert.EqualValues(t, 1, run("live"))
	assert.NoFileExists(t, path)
	assert.EqualValues(t, 1, run("missing"))
	first := contents(t, path)
	assert.EqualValues(t, 0, run("missing"))
	assert.EqualValues(t, 0, run(""))
	assert.EqualValues(t, 1, run("live"))
	assert.Equal(t, first, contents(t, path))
	assert.EqualValues(t, 1, run("all"))
	assert.NotEqual(t, first, contents(t, path))

	assert.Equal(t, recorder.Replay, replaying(t, path, recorder.WithMode(recorder.Replay)).Mode(), "the option outranks the variable")
	t.Setenv("UNDERSTUDY_RECORD", "yes")
	_, err = recorder.Open(path)
	assert.ErrorContains(t, err, `UNDERSTUDY_RECORD: "yes" is not a mode`)
}

func TestADamagedCassetteIsNotMissing(t *testing.T) {
	path := record(t, answers(says("a")), ask("hi"))
	whole := contents(t, path)
	require.NoError(t, os.WriteFile(path, []byte(whole[:len(whole)/2]), 0o600))
	_, err := recorder.Open(path, recorder.WithMode(recorder.RecordMissing), recorder.WithTransport(answers()))
	assert.ErrorContains(t, err, "To record it again")
}

func TestAnEditedCassetteReplaysUnlessItsJSONIsDamaged(t *testing.T) {
	const first, second = `{"role":"user","content":"first"}`, `{"role":"user","content":"second"}`
	const sent = `{"model":"m","messages":[` + first + "," + second + `]}`
	path := record(t, answers(says("a")), sent)
	recorded := contents(t, path)
	edit := func(old, with string) {
		require.Contains(t, recorded, old)
		require.NoError(t, os.WriteFile(path, []byte(strings.Replace(recorded, old, with, 1)), 0o600))
	}

	edit(`"content":"second"`, `"content":"third"`)
	r := replaying(t, path)
	assert.Equal(t, completion("a"), post(t, r, strings.Replace(sent, "second", "third", 1)).body())
	require.NoError(t, r.Close())

	before, _, _ := strings.Cut(recorded, first)
	want := fmt.Sprintf("c.txtar:%d: the JSON on this line is damaged", 1+strings.Count(before, "\n"))
	for _, damaged := range []string{first + "," + second, first[1:] + "\n  " + second} {
		edit(first+"\n  "+second, damaged)
		_, err := recorder.Open(path)
		assert.ErrorContains(t, err, want)
	}
}

func TestReplayNamesTheSameDamageAsLoad(t *testing.T) {
	sent := []string{ask("first"), ask("second")}
	path := record(t, answers(says("a"), says("b")), sent...)
	lines := strings.SplitAfter(contents(t, path), "\n")
	for i, line := range lines {
		for _, with := range []string{"", line[:len(line)/2] + "\n", line + line} {
			text := strings.Join(lines[:i], "") + with + strings.Join(lines[i+1:], "")
			_, want := cassette.Parse(path, []byte(text))
			if want == nil {
				continue
			}
			require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
			_, err := recorder.Open(path)
			assert.ErrorContains(t, err, want.Error(), "line %d as %q", i+1, with)
		}
	}
}

func TestBadOptions(t *testing.T) {
	for want, opt := range map[string]recorder.Option{
		"the upstream must be":     recorder.WithUpstream("api.openai.example"),
		"the volatile pattern":     recorder.WithVolatilePattern("("),
		"matches the empty string": recorder.WithVolatilePattern(`\d*`),
		"the secret pattern":       recorder.WithSecretPattern("("),
		"# for any item":           recorder.WithVolatilePath("messages[3].id"),
		"Mode(9)":                  recorder.WithMode(9),
		"path is empty":            recorder.WithPath(""),
	} {
		_, err := recorder.Open(tempPath(t), opt)
		assert.ErrorContains(t, err, want)
	}
}

func TestKey(t *testing.T) {
	t.Setenv("MADE_UP_KEY", "made-up")
	r := recording(t, tempPath(t), answers())
	assert.Equal(t, "made-up", r.Key("MADE_UP_KEY"))
	assert.NotContains(t, replaying(t, record(t, answers(says("a")), ask("hi"))).Key("MADE_UP_KEY"), "made-up")

	up := answers(says("a"))
	r = recording(t, tempPath(t), up)
	t.Setenv("MADE_UP_KEY", "")
	r.Key("MADE_UP_KEY")
	assert.Equal(t, 400, post(t, r, ask("hi")).status)
	assert.ErrorContains(t, r.Close(), "MADE_UP_KEY is not set")
	assert.Zero(t, up.calls.Load())
}

func TestStreamsPassThroughAsTheyArrive(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		paced := playback.Transport(func(req *http.Request) (*http.Response, error) {
			body := &playback.Body{Pieces: pieces.Of(delta("a"), finish, done), Pace: time.Minute}
			return playback.Respond(req, 200, streams().header, body, true), nil
		})
		r, start := recording(t, tempPath(t), paced), time.Now()
		resp, err := r.Client().Do(request(t, "POST", chatURL, askStreamed("hi")))
		require.NoError(t, err)
		n, err := resp.Body.Read(make([]byte, 999))
		require.NoError(t, err)
		assert.Equal(t, len(delta("a")), n)
		assert.Zero(t, time.Since(start))
		assert.Equal(t, "a", r.Transcript().Steps[0].Text())
		_, err = io.Copy(io.Discard, resp.Body)
		require.NoError(t, errors.Join(err, r.Close()))
	})
}

func TestClientsThatLeaveEarly(t *testing.T) {
	whole := []string{delta("a"), finish, done}
	for name, c := range map[string]struct {
		reply   reply
		stalls  bool
		reads   int
		closes  bool
		refusal string
	}{
		"after the end marker":          {reply: streams(whole...), stalls: true, reads: 3, closes: true},
		"at a clean end after a finish": {reply: streams(whole[:2]...), reads: 3, closes: true},
		"in the middle":                 {reply: streams(whole...), reads: 1, closes: true, refusal: "the client hung up"},
		"without reading":               {reply: says("a"), closes: true},
		"without reading or closing":    {reply: streams(whole...)},
		"from a provider that stalls":   {reply: streams(whole[0]), stalls: true, refusal: "the client hung up"},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				if c.stalls {
					c.reply.stall = make(chan struct{})
				}
				path := tempPath(t)
				r := recording(t, path, answers(c.reply))
				resp, err := r.Client().Do(request(t, "POST", chatURL, askStreamed("hi")))
				require.NoError(t, err)
				for range c.reads {
					_, _ = resp.Body.Read(make([]byte, 999))
				}
				if c.closes {
					require.NoError(t, resp.Body.Close())
				}
				if c.refusal != "" {
					assert.ErrorContains(t, r.Close(), c.refusal)
					return
				}
				require.NoError(t, r.Close())
				got := post(t, replaying(t, path), askStreamed("hi"))
				require.NoError(t, got.err)
				assert.Equal(t, c.reply.pieces, got.reads)
			})
		})
	}
}

func TestATimeoutReplaysAsAStall(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		stalled := streams(delta("a"))
		stalled.stall = make(chan struct{})
		path := tempPath(t)
		impatient := func(r *recorder.Recorder) {
			ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
			defer cancel()
			got := send(r.Client(), request(t, "POST", chatURL, askStreamed("hi")).WithContext(ctx))
			assert.Equal(t, stalled.pieces, got.reads)
			assert.ErrorIs(t, got.err, context.DeadlineExceeded)
			assert.NoError(t, r.Close())
		}
		impatient(recording(t, path, answers(stalled), recorder.WithErrorsRecorded()))
		impatient(replaying(t, path))
		assert.ErrorContains(t, post(t, replaying(t, path), askStreamed("hi")).err, "ends here, because the client hung up")
	})
}

func TestASubscriptionStaysOpen(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		events := streams("event: ping\ndata: {}\n\n")
		events.stall = make(chan struct{})
		path := tempPath(t)
		listen := func(r *recorder.Recorder) {
			heard := make(chan result, 1)
			go func() { heard <- send(r.Client(), request(t, "GET", "https://mcp.example/mcp", "")) }()
			time.Sleep(time.Hour)
			assert.Empty(t, heard)
			require.NoError(t, r.Close())
			assert.Equal(t, events.pieces, (<-heard).reads)
		}
		listen(recording(t, path, answers(events)))
		listen(replaying(t, path))
	})
}

func gzipped(t *testing.T, text string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, err := io.WriteString(w, text)
	require.NoError(t, errors.Join(err, w.Close()))
	return out.String()
}

func TestGzipIsStoredAsText(t *testing.T) {
	zipped := jsonReply(200, gzipped(t, completion("readable answer")))
	zipped.header.Set("Content-Encoding", "gzip")
	path, up := tempPath(t), answers(zipped)
	run := func(r *recorder.Recorder) {
		got := post(t, r, gzipped(t, ask("readable question")), "Content-Encoding", "gzip", "Accept-Encoding", "br, gzip")
		assert.Equal(t, completion("readable answer"), got.body())
		assert.Empty(t, got.header.Get("Content-Encoding"))
		require.NoError(t, r.Close())
	}
	run(recording(t, path, up))
	assert.Equal(t, "gzip", up.last.Load().Header.Get("Accept-Encoding"))
	assert.Contains(t, contents(t, path), completion("readable answer"))
	assert.Contains(t, contents(t, path), "readable question")
	run(replaying(t, path))

	zipped.header.Set("Content-Encoding", "br")
	r := recording(t, path, answers(zipped))
	post(t, r, ask("hi"))
	assert.ErrorContains(t, r.Close(), `Content-Encoding "br"`)
}

func upload(t *testing.T, content string) *http.Request {
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	file, err := form.CreateFormFile("file", "notes.txt")
	require.NoError(t, err)
	_, err = io.WriteString(file, content)
	require.NoError(t, errors.Join(err, form.WriteField("purpose", "batch"), form.Close()))
	return request(t, "POST", "https://api.openai.example/v1/files", body.String(), "Content-Type", form.FormDataContentType())
}

func TestIdenticalTrafficGivesAnIdenticalFile(t *testing.T) {
	path := tempPath(t)
	take := func(date, port string, stream ...string) string {
		answer := streams(stream...)
		answer.header.Set("Date", date)
		r := recording(t, path, answers(jsonReply(200, `{"id":"file-1"}`), answer))
		send(r.Client(), upload(t, "notes"))
		send(r.Client(), request(t, "POST", "http://127.0.0.1:"+port+"/v1/chat/completions", askStreamed("hi"), "X-Request-Id", date))
		require.NoError(t, r.Close())
		return contents(t, path)
	}
	body := delta("a") + finish + done
	assert.Equal(t, take("Monday", "4001", body[:9], body[9:]), take("Tuesday", "4002", body[:70], body[70:]))

	r := replaying(t, path)
	assert.Equal(t, 400, send(r.Client(), upload(t, "other notes")).status)
	assert.Equal(t, 200, send(r.Client(), upload(t, "notes")).status)
	assert.Equal(t, llm.Other, r.Transcript().Steps[1].Dialect)
	assert.ErrorContains(t, r.Close(), "file.content\n    recorded: \"notes\"\n    sent:     \"other notes\"")
}

func TestExcludedAndPassedThrough(t *testing.T) {
	host := func(name string) func(*http.Request) bool {
		return func(req *http.Request) bool { return req.URL.Host == name }
	}
	rules := []recorder.Option{recorder.WithExcluded(host("login.example")), recorder.WithPassThrough(host("db.example"))}
	signIn := func(r *recorder.Recorder) string {
		return send(r.Client(), request(t, "POST", "https://login.example/token", `{}`)).body()
	}
	path := tempPath(t)
	r := recording(t, path, answers(jsonReply(200, `{"access_token":"real"}`), says("a")), rules...)
	assert.Contains(t, signIn(r), "real")
	post(t, r, ask("hi"))
	require.NoError(t, r.Close())
	assert.NotContains(t, contents(t, path), "login.example")

	for _, signsIn := range []bool{true, false} {
		r = replaying(t, path, rules...)
		if signsIn {
			assert.Contains(t, signIn(r), "access_token")
		}
		post(t, r, ask("hi"))
		assert.NoError(t, r.Close())
	}

	r = replaying(t, path, append(rules, recorder.WithTransport(answers(jsonReply(200, `[1]`))))...)
	assert.Equal(t, `[1]`, send(r.Client(), request(t, "GET", "https://db.example/rows", "")).body())
	assert.Empty(t, r.Transcript().Steps)
}

func TestABodyPastTheLimitIsRefused(t *testing.T) {
	up := answers(says("a"))
	r := recording(t, tempPath(t), up)
	req := request(t, "POST", chatURL, strings.Repeat(" ", 9))
	req.ContentLength = limit.Body + 1
	assert.Equal(t, 400, send(r.Client(), req).status)
	assert.ErrorContains(t, r.Close(), "its body is larger than the limit of 64 MiB")
	assert.Zero(t, up.calls.Load())
}
