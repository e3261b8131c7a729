package stress_test

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"runtime"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/understudy/understudy/llm"
	"github.com/understudy/understudy/loop"
	"github.com/understudy/understudy/mockprovider"
	"github.com/understudy/understudy/provider"
	"github.com/understudy/understudy/recorder"
)

var echoScript = mockprovider.Script{
	mockprovider.OnUser("").Call("echo", llm.Args{"text": "${user}"}),
	mockprovider.OnResult("echo").Say("You said ${result.text}."),
}

var echoTool = loop.Tool{Name: "echo", Run: func(_ context.Context, arguments llm.JSON) (string, error) { return string(arguments), nil }}

// converse holds conversation i, in a dialect of its own, and expects its own answer.
func converse(t *testing.T, i int, options ...provider.Option) {
	dialects := provider.Dialects()
	model, err := provider.ForDialect(dialects[i%len(dialects)], "model", append(options, provider.WithKey("made-up-key-for-this-test"))...)
	if !assert.NoError(t, err) {
		return
	}
	answer, _, err := loop.Complete(t.Context(), model, fmt.Sprint("number ", i), loop.WithTools(echoTool), loop.WithStreaming(), loop.WithRetries(0))
	assert.NoError(t, err)
	assert.Equal(t, fmt.Sprintf("You said number %d.", i), answer)
}

// leavesNothing fails t if a goroutine or a temporary file outlives run.
func leavesNothing(t *testing.T, run func(t *testing.T)) {
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	before := runtime.NumGoroutine()
	run(t)
	for deadline := time.Now().Add(time.Minute); runtime.NumGoroutine() > before && time.Now().Before(deadline); {
		time.Sleep(10 * time.Millisecond) // a closed connection's goroutines end on their own
	}
	assert.LessOrEqual(t, runtime.NumGoroutine(), before)
	left, err := os.ReadDir(temp)
	require.NoError(t, err)
	assert.Empty(t, left)
}

func Test256StreamedConversationsOnOneMockAndOneCassette(t *testing.T) {
	leavesNothing(t, func(t *testing.T) {
		recordThenReplay(t, mockprovider.New(t, echoScript), func(r *recorder.Recorder) {
			var running sync.WaitGroup
			for i := range 256 {
				running.Go(func() { converse(t, i, provider.WithHTTPClient(r.Client())) })
			}
			running.Wait()
			assert.Len(t, r.Transcript().Conversations(), 256)
		})
	})
}

func Test1000ParallelTests(t *testing.T) {
	const tests = 1000
	t.Chdir(t.TempDir())
	// t.Parallel would run only as many at once as there are processors.
	all := func(t *testing.T, mode recorder.Mode) {
		var running sync.WaitGroup
		for i := range tests {
			running.Go(func() {
				t.Run(fmt.Sprint(i), func(t *testing.T) {
					options := []recorder.Option{recorder.WithMode(mode), recorder.WithPath(fmt.Sprintf("cassettes/%d.txtar", i))}
					if mode == recorder.RecordAll {
						options = append(options, recorder.WithTransport(mockprovider.New(t, echoScript).Client().Transport))
					}
					converse(t, i, provider.WithHTTPClient(recorder.New(t, options...).Client()))
					if i%20 == 0 {
						converse(t, i, provider.WithBaseURL(mockprovider.New(t, echoScript).URL()), provider.WithHTTPClient(http.DefaultClient))
					}
				})
			})
		}
		running.Wait()
	}
	leavesNothing(t, func(t *testing.T) {
		all(t, recorder.RecordAll)
		all(t, recorder.Replay)
	})
	files, err := os.ReadDir("cassettes")
	require.NoError(t, err)
	assert.Len(t, files, tests)
}
