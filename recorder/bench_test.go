package recorder_test

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/understudy/understudy/recorder"
)

// conversation returns the requests of an agent that resends its history, with
// 20 tools of 500 B and results of 2 KB, and the replies to them.
func conversation(steps, events int) (bodies []string, replies []reply) {
	var tools []string
	for i := range 20 {
		tools = append(tools, fmt.Sprintf(`{"type":"function","function":{"name":"tool%d","description":%q}}`, i, strings.Repeat("Does a thing. ", 32)))
	}
	messages := `{"role":"user","content":"Go."}`
	for i := range steps {
		bodies = append(bodies, fmt.Sprintf(`{"model":"m","stream":%t,"tools":[%s],"messages":[%s]}`, events > 0, strings.Join(tools, ","), messages))
		answer := says("Done.")
		if events > 0 {
			answer = streams(strings.Repeat(delta("word "), events), finish+done)
		}
		replies = append(replies, answer)
		result := fmt.Sprintf(`{"id":"%08d-aaaa-4bbb-8ccc-0123456789ab","text":%q}`, i, strings.Repeat("A well-known result. ", 95))
		messages += fmt.Sprintf(`,{"role":"assistant","tool_calls":[{"id":"call_%d","type":"function","function":{"name":"tool1","arguments":"{}"}}]},`+
			`{"role":"tool","tool_call_id":"call_%[1]d","content":%q}`, i, result)
	}
	return bodies, replies
}

func BenchmarkConversation(b *testing.B) {
	for _, size := range []struct{ steps, events int }{{3, 0}, {20, 100}, {200, 100}} {
		bodies, replies := conversation(size.steps, size.events)
		path := record(b, answers(replies...), bodies...)
		bench := func(name string, open func() *recorder.Recorder, edits ...string) {
			b.Run(fmt.Sprintf("%s/%d", name, size.steps), func(b *testing.B) {
				edited := make([]string, len(bodies))
				for i, body := range bodies {
					edited[i] = strings.NewReplacer(edits...).Replace(body)
				}
				b.ReportAllocs()
				for b.Loop() {
					r := open()
					for _, body := range edited {
						resp, err := r.Client().Do(request(b, http.MethodPost, chatURL, body))
						require.NoError(b, err)
						_, _ = io.Copy(io.Discard, resp.Body)
					}
					require.NoError(b, r.Close())
				}
			})
		}
		bench("record", func() *recorder.Recorder { return recording(b, path, answers(replies...)) })
		bench("replay", func() *recorder.Recorder { return replaying(b, path) })
		bench("respelled", func() *recorder.Recorder { return replaying(b, path) }, `"role":`, `"role": `, "call_1", "call_x1")
		bench("volatile", func() *recorder.Recorder { return replaying(b, path, recorder.WithVolatileUUIDs()) }, "-aaaa-", "-ffff-")
	}
}
