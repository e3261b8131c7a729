package llm_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/understudy/understudy/llm"
)

// However conversations interleave, retry, continue and trim, and however alike they are,
// each call is counted once and with its own result.
func TestInterleavedConversations(t *testing.T) {
	for seed := range 400 {
		run := rapid.Custom(interleaved).Example(seed)
		var got [][]string
		for _, conversation := range run.transcript.Conversations() {
			var results []string
			for _, c := range conversation.Calls() {
				require.NotNil(t, c.Result, "seed %d\n%s", seed, run.transcript)
				results = append(results, c.Result.Content)
			}
			got = append(got, append(results, conversation.Answer()))
		}
		require.ElementsMatch(t, run.want, got, "seed %d\n%s", seed, run.transcript)
	}
}

type interleaving struct {
	transcript llm.Transcript
	want       [][]string // each conversation's results and answer
}

func interleaved(t *rapid.T) *interleaving {
	run := &interleaving{want: make([][]string, rapid.IntRange(1, 4).Draw(t, "conversations"))}
	rounds := rapid.IntRange(0, 4).Draw(t, "rounds")
	identical := rapid.Bool().Draw(t, "identical")
	id := rapid.SampledFrom([]string{"", "call_0"}).Draw(t, "id")
	window := rapid.SampledFrom([]int{2, 4, 100}).Draw(t, "window")
	if identical {
		window = max(window, 4) // with less, the traffic does not say which is which
	}

	var open []int
	said := make([]string, len(run.want)) // the start of an answer that was cut
	chats := make([]*chat, len(run.want))
	for i := range chats {
		chats[i], open = start(&run.transcript, "Go."), append(open, i)
		if !identical {
			chats[i] = start(&run.transcript, fmt.Sprint("Go ", i))
		}
	}
	for len(open) > 0 {
		k := rapid.IntRange(0, len(open)-1).Draw(t, "next")
		i := open[k]
		c, content := chats[i], fmt.Sprint("result ", len(run.want[i]))
		if !identical {
			content += fmt.Sprint(" of ", i)
		}
		switch {
		case rapid.IntRange(0, 4).Draw(t, "fault") == 4:
			c.gets(broke, call(id, "ping", "{}"))
			continue
		case len(run.want[i]) == rounds && window == 100 && said[i] == "" && rapid.Bool().Draw(t, "cut"):
			said[i] = content[:3]
			c.gets(broke, say(said[i])).adds(assistant, say(said[i])).adds(user, say("Go on."))
			continue
		case len(run.want[i]) < rounds:
			c.round(id, "ping", "{}", content).keeps(1, window)
		default:
			c.answers(content[len(said[i]):])
			open = append(open[:k], open[k+1:]...)
		}
		run.want[i] = append(run.want[i], content)
	}
	return run
}
