package openairesponses

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/understudy/understudy/internal/wire"
	"github.com/understudy/understudy/llm"
)

var look = llm.ToolCall{ID: "a", Name: "look", Arguments: "{}"}

func TestAChainIsTheWholeConversation(t *testing.T) {
	d := New()
	answer(d, ask(t, `"instructions":"Not inherited.",`, `{"role":"developer","content":"Be brief."}`, user), "resp_1", llm.Thinking{Text: "Hm."}, look)

	second := ask(t, after("resp_1"), outputA)
	assert.Empty(t, refusal(d, second))
	answer(d, second, "resp_2", llm.Text{Text: "Done."})

	req := d.DecodeRequest(ask(t, after("resp_2"), user))
	assert.Equal(t, "Be brief.", req.System)
	require.Equal(t, []llm.Role{"user", "assistant", "tool", "assistant", "user"}, roles(req))
	assert.Len(t, req.Messages[1].Parts, 2)
	assert.Equal(t, "Done.", req.Messages[3].Text())

	assert.Equal(t, "call-without-output at previous_response_id", refusal(d, ask(t, after("resp_1"), user)))
	assert.Equal(t, "output-without-call at input[0]", refusal(d, ask(t, after("resp_2"), strings.Replace(outputA, `"a"`, `"b"`, 1))))
	assert.Empty(t, refusal(d, ask(t, after("resp_2"), outputA)), "the call is further up the chain")
	assert.Len(t, d.DecodeRequest(ask(t, after("resp_1"), outputA)).Messages, 3, "a branch does not see its sibling")
}

func TestAConversationIsFollowedByItsID(t *testing.T) {
	d := New()
	answer(d, ask(t, `"conversation":"conv_1",`, user), "resp_1", look)
	assert.Equal(t, []llm.Role{"user", "assistant", "tool"}, roles(d.DecodeRequest(ask(t, `"conversation":{"id":"conv_1"},`, outputA))))
	assert.Equal(t, []llm.Role{"user"}, roles(d.DecodeRequest(ask(t, `"conversation":"conv_2",`, user))))
}

func TestUnknownHistoryIsLeftOut(t *testing.T) {
	d := New()
	r := ask(t, after("resp_0"), outputA)
	assert.Equal(t, []llm.Role{"tool"}, roles(d.DecodeRequest(r)))
	assert.Equal(t, "unknown-previous-response at previous_response_id", refusal(d, r))

	answer(d, r, "resp_1")
	assert.Empty(t, refusal(d, ask(t, after("resp_1"), outputA)), "the call may be in the part that was never seen")
}

func TestReferencesNeedStoredItems(t *testing.T) {
	for settings, stored := range map[string]bool{"": true, `"store":false,`: false} {
		d := New()
		output := answer(d, ask(t, settings, user), "resp_1", llm.Thinking{Text: "Hm."}, look).Get("output")
		thought, call := output.Get("0.id").Raw, output.Get("1.id").Raw

		byReference := ask(t, "", user, `{"id":`+thought+`}`, `{"type":"item_reference","id":`+call+`}`, outputA)
		assert.Equal(t, stored, refusal(d, byReference) == "")
		assert.Equal(t, stored, len(d.DecodeRequest(byReference).Messages[1].ToolCalls()) == 1)
		assert.Equal(t, stored, refusal(d, ask(t, `"store":false,`, `{"type":"reasoning","id":`+thought+`}`, callA, outputA)) == "")
		assert.Equal(t, stored, refusal(d, ask(t, after("resp_1"), outputA)) == "")
		assert.Empty(t, refusal(d, ask(t, settings, user, output.Get("0").Raw, output.Get("1").Raw, outputA)))

		reply, ok := d.Side(requestTo(t, http.MethodGet, "https://api.openai.com/v1/responses/resp_1", "{}"))
		require.True(t, ok)
		assert.Equal(t, stored, reply.Status == http.StatusOK)
		assert.Equal(t, stored, gjson.Get(reply.Frames()[0].Data, "output").Raw == output.Raw)
	}
}

func TestARecordedReplyIsRemembered(t *testing.T) {
	resp, _, failure := receive(`{"id":"resp_1","output":[` + saidWithID + `,` + callA + `]}`)
	require.Nil(t, failure)
	d := New()
	d.(wire.Stateful).Remember(ask(t, "", user), resp)
	assert.Equal(t, resp.Message, d.DecodeRequest(ask(t, after("resp_1"), outputA)).Messages[1])
	assert.Equal(t, "Hello", d.DecodeRequest(ask(t, "", `{"id":"msg_1"}`)).Messages[0].Text())
}

func TestTheStoreForgetsWhatWasUsedLongestAgo(t *testing.T) {
	d := dialect{newStore(20_000)}
	answer(d, ask(t, "", user), "resp_kept")
	for i := range 200 {
		id := fmt.Sprint("resp_", i)
		answer(d, ask(t, `"user":"`+id+`",`, user), id)
		answer(d, ask(t, after(id), user), id+"b")
		require.Empty(t, refusal(d, ask(t, after("resp_kept"), user)))
		require.LessOrEqual(t, d.store.size, d.store.budget)
	}
	assert.Nil(t, d.store.turn("resp_0b"))
	assert.Len(t, d.DecodeRequest(ask(t, after("resp_199b"), user)).Messages, 5)
	assert.Less(t, len(d.store.items), 20)

	answer(d, ask(t, "", `{"role":"user","content":"`+strings.Repeat("x", 20_000)+`"}`), "resp_huge")
	assert.Zero(t, d.store.size)
	assert.Empty(t, d.store.items)
	assert.Empty(t, d.store.keys)
}

func TestAChainHoldsEachMessageOnce(t *testing.T) {
	d := New().(dialect)
	answer(d, ask(t, "", user), "resp_0")
	first := d.store.size
	for i := range 300 {
		answer(d, ask(t, after(fmt.Sprint("resp_", i)), user), fmt.Sprint("resp_", i+1))
	}
	assert.Less(t, d.store.size, 2*300*first)
	assert.Len(t, d.store.turn("resp_300").messages, 2)
}

func TestBranchesRunAtOnce(t *testing.T) {
	d := New()
	answer(d, ask(t, "", user), "resp_root", llm.Text{Text: "root"})
	var group sync.WaitGroup
	for i := range 20 {
		id := fmt.Sprint("resp_", i)
		branch, next := ask(t, after("resp_root"), user), ask(t, after(id), user)
		group.Go(func() {
			answer(d, branch, id, llm.Text{Text: id})
			assert.Equal(t, id, d.DecodeRequest(next).Messages[3].Text())
		})
	}
	group.Wait()
}
