package sweep

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/understudy/understudy/internal/display"
	"github.com/understudy/understudy/llm"
	"github.com/understudy/understudy/mockprovider"
)

// An exchange is a request with the reply that the mock meant to give it.
type exchange struct {
	request llm.Request
	reply   llm.Message
	fault   string // the name of the fault that came instead, if any
}

const keepHistory = "Send the history again, or a part or a summary of it. If this request is no retry, give it an optional rule."

// lostHistory explains why no real model could have given the reply that a
// fault held back. The mock gives it to any request that may be the retry, but
// a model knows only what that request holds.
func (p *Plan) lostHistory(run Run) string {
	at := slices.IndexFunc(run.exchanges, func(e exchange) bool { return e.fault != "" })
	if at < 0 || run.Err != nil {
		return ""
	}
	faulted, detail := run.exchanges[at], ""
	for i := at + 1; i < len(run.exchanges); i++ {
		retry := run.exchanges[i]
		if retry.fault != "" || !isRestOf(retry.reply, faulted.reply) {
			continue
		}
		if faulted.resentIn(retry.request) {
			return ""
		}
		if p.asksSomethingElse(retry.request, faulted.request) {
			continue
		}
		lack := faulted.lackIn(retry)
		if lack == "" || faulted.summarisedIn(retry.request, run.exchanges[:i]) {
			return ""
		}
		if detail == "" {
			detail = fmt.Sprintf("call %d asked again for the reply to call %d, %s\nA real model knows only what the request holds. %s", i+1, at+1, lack, keepHistory)
		}
	}
	return detail
}

// isRestOf reports whether reply is all that was owed, or what a fault left of it.
func isRestOf(reply, owed llm.Message) bool {
	owedCalls := owed.ToolCalls()
	return written(reply) != "" && strings.HasSuffix(owed.Text(), reply.Text()) &&
		!slices.ContainsFunc(reply.ToolCalls(), func(call llm.ToolCall) bool {
			return !slices.ContainsFunc(owedCalls, func(o llm.ToolCall) bool { return o.Name == call.Name && o.Arguments == call.Arguments })
		})
}

func (e exchange) resentIn(req llm.Request) bool {
	n := len(e.request.Messages)
	return len(req.Messages) >= n && reflect.DeepEqual(req.Messages[:n], e.request.Messages)
}

// asksSomethingElse reports whether req is a later turn or another conversation
// of the clean run, which the script happens to answer in the same words.
func (p *Plan) asksSomethingElse(req, faulted llm.Request) bool {
	own := setOf(faulted.Messages)
	return slices.ContainsFunc(req.Messages, func(m llm.Message) bool { return isPrompt(m) && p.prompts[written(m)] && !own[written(m)] })
}

func promptsOf(exchanges []exchange) map[string]bool {
	prompts := map[string]bool{}
	for _, e := range exchanges {
		for _, message := range e.request.Messages {
			if isPrompt(message) {
				prompts[written(message)] = true
			}
		}
	}
	return prompts
}

// summarisedIn reports whether req holds something that the model wrote on the
// side. A scripted summary need not resemble what it stands for.
func (e exchange) summarisedIn(req llm.Request, earlier []exchange) bool {
	before, now := letters(e.request.System+written(e.request.Messages...)), letters(req.System+written(req.Messages...))
	return slices.ContainsFunc(earlier, func(other exchange) bool {
		text := letters(other.reply.Text())
		return other.fault == "" && !isRestOf(other.reply, e.reply) && !strings.Contains(before, text) && sharesPassage(now, text)
	})
}

// lackIn says what the retry lacks that its reply rests on, or returns "".
// Trimming is the agent's right, so only a total loss counts.
func (e exchange) lackIn(retry exchange) string {
	messages := e.request.Messages
	from := 1 + lastIndex(messages, func(m llm.Message) bool { return m.Role == llm.RoleAssistant })
	if len(e.request.Latest().Results) > 0 {
		from = max(from-1, 0) // results go with their calls
	}
	overflowed := e.fault == mockprovider.ContextOverflow().Name()
	if overflowed || from == len(messages) {
		from = min(from, max(lastIndex(messages, isPrompt), 0)) // any part of the turn will do
	}
	earlier, answered := messages[:from], messages[from:]
	if !showsAny(e.news(retry.request, earlier, answered), answered) {
		return "with nothing of what that reply answers\n  dropped: " + quoted(answered) + "\n  sent:    " + quoted(retry.request.Messages)
	}
	had := setOf(earlier)
	keepsSome := slices.ContainsFunc(retry.request.Messages, func(m llm.Message) bool { return m.Role != llm.RoleSystem && had[written(m)] })
	if overflowed || keepsSome || len(retry.request.Messages) >= len(messages) {
		return ""
	}
	dropped, known := letters(written(earlier...)), letters(everythingIn(retry.request))
	for _, fact := range factsIn(written(retry.reply)) {
		if strings.Contains(dropped, letters(fact)) && !strings.Contains(known, letters(fact)) {
			return fmt.Sprintf("without the %s before the latest\n  the reply needs %s, which only they hold", display.Count(len(earlier), "message"), display.Quote(fact))
		}
	}
	return ""
}

// news returns the text of req in which the answered messages may live on. That
// leaves out the earlier ones and the start of the reply itself.
func (e exchange) news(req llm.Request, earlier, answered []llm.Message) string {
	old, wanted := setOf(earlier), setOf(answered)
	text := written(slices.DeleteFunc(slices.Clone(req.Messages), func(m llm.Message) bool {
		text := written(m)
		return !wanted[text] && (old[text] || m.Role == llm.RoleAssistant && strings.HasPrefix(letters(e.reply.Text()), letters(text)))
	})...)
	return text + strings.TrimPrefix(req.System, e.request.System)
}

func isPrompt(m llm.Message) bool {
	return m.Role == llm.RoleUser && len(llm.PartsOf[llm.ToolResult](m)) == 0
}

func lastIndex(messages []llm.Message, is func(llm.Message) bool) int {
	for i, message := range slices.Backward(messages) {
		if is(message) {
			return i
		}
	}
	return -1
}

func quoted(messages []llm.Message) string {
	return display.Quote(strings.Join(strings.Fields(written(messages...)), " "))
}
