package recorder_test

import (
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/understudy/understudy/internal/playback"
	"github.com/understudy/understudy/recorder"
	"github.com/understudy/understudy/recorder/cassette"
)

// slowly answers each request after a second, with what say makes of its body.
func slowly(say func(body string) string) playback.Transport {
	return func(req *http.Request) (*http.Response, error) {
		body, _ := io.ReadAll(req.Body)
		answer := says(say(string(body)))
		time.Sleep(time.Second)
		return answers(answer).RoundTrip(req)
	}
}

func measure(body string) string { return fmt.Sprint(len(body), " bytes") }

func TestConcurrentRecordingsGiveOneFile(t *testing.T) {
	take := func(seed uint64) (path string) {
		path = tempPath(t)
		synctest.Test(t, func(t *testing.T) {
			r, chance := recording(t, path, slowly(measure)), rand.New(rand.NewPCG(seed, 0))
			post(t, r, ask("plan"))
			var workers sync.WaitGroup
			for _, name := range []string{"a", "b", "c", "z"} {
				start, pause := time.Duration(chance.IntN(900))*time.Millisecond, time.Duration(chance.IntN(9000))*time.Millisecond
				workers.Go(func() {
					time.Sleep(start)
					post(t, r, ask(name))
					send(r.Client(), request(t, "GET", "https://tool.example/"+name, "?"))
					time.Sleep(pause)
					post(t, r, strings.Replace(ask(name), "]", `,{"role":"assistant","content":"Yes?"},{"role":"user","content":"more"}]`, 1))
				})
			}
			workers.Wait()
			post(t, r, ask("sum up"))
			require.NoError(t, r.Close())
		})
		return path
	}
	first := take(0)
	for seed := range uint64(10) {
		assert.Equal(t, contents(t, first), contents(t, take(seed+1)))
	}
	saved, err := cassette.Load(first)
	require.NoError(t, err)
	var order []string
	for _, step := range saved.Transcript().Steps {
		if messages := step.Request.Messages; len(messages) > 0 {
			order = append(order, fmt.Sprint(messages[0].Text(), len(messages)))
		}
	}
	assert.Equal(t, []string{"plan1", "a1", "a3", "b1", "b3", "c1", "c3", "z1", "z3", "sum up1"}, order)
}

func TestSortingKeepsTheOrderOfAnswersToOneRequest(t *testing.T) {
	path := tempPath(t)
	run := func(t *testing.T, r *recorder.Recorder, days ...int) {
		var polls sync.WaitGroup
		for i, day := range days {
			polls.Go(func() {
				time.Sleep(time.Duration(i) * time.Millisecond)
				assert.Equal(t, completion(fmt.Sprint(i+1)), post(t, r, ask(fmt.Sprint("News of 2026-01-1", day))).body())
			})
		}
		polls.Wait()
		require.NoError(t, r.Close())
	}
	synctest.Test(t, func(t *testing.T) {
		var count atomic.Int64
		run(t, recording(t, path, slowly(func(string) string { return fmt.Sprint(count.Add(1)) }), recorder.WithVolatileTimestamps()), 3, 1, 2)
		run(t, replaying(t, path, recorder.WithVolatileTimestamps()), 7, 8, 9)
	})
}

func TestACassetteWithTheSameExchangesKeepsItsOrder(t *testing.T) {
	path := tempPath(t)
	take := func(pairs ...string) string {
		up := answers()
		r := recording(t, path, up)
		for _, pair := range pairs {
			up.replies = append(up.replies, says(pair[1:]))
			post(t, r, ask(pair[:1]))
		}
		require.NoError(t, r.Close())
		return contents(t, path)
	}
	first := take("b1", "a2", "b3")
	assert.Equal(t, first, take("a2", "b1", "b3"))
	swapped := take("b3", "a2", "b1")
	assert.NotEqual(t, first, swapped)
	assert.NotEqual(t, swapped, take("b3", "a4", "b1"))
}
