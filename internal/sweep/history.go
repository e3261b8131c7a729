package sweep

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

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
//
// An overflow is not judged: the agent must rewrite its history then, and a
// summary from a stub or in another language cannot be told from a nudge.
func (p *Plan) lostHistory(run Run) string {
	at := slices.IndexFunc(run.exchanges, func(e exchange) bool { return e.fault != "" })
	if at < 0 || run.Err != nil || run.exchanges[at].fault == mockprovider.ContextOverflow().Name() {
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
		lack := faulted.lackIn(retry, p.criteria.Prompts)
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
	before, now := letters(e.request.System+written(e.request.Messages...)), req.System+written(req.Messages...)
	return slices.ContainsFunc(earlier, func(other exchange) bool {
		text := other.reply.Text()
		return other.fault == "" && !isRestOf(other.reply, e.reply) && !strings.Contains(before, letters(text)) && recalls(now, []string{text})
	})
}

// lackIn says what the retry lacks that its reply rests on, or returns "".
// Trimming and rewording are the agent's right, so only a total loss counts.
func (e exchange) lackIn(retry exchange, prompts []string) string {
	messages, req := e.request.Messages, retry.request
	from := 1 + lastIndex(messages, func(m llm.Message) bool { return m.Role == llm.RoleAssistant })
	hasResults := len(e.request.Latest().Results) > 0
	if hasResults {
		from = max(from-1, 0) // results go with their calls
	}
	earlier, answered := messages[:from], messages[from:]
	if slices.ContainsFunc(slices.Concat(answered, req.Messages), isUnreadable) {
		return ""
	}
	// What the agent wrote itself, such as "Continue.", it may replace.
	latest := written(answered...)
	hasPrompt := slices.ContainsFunc(prompts, func(prompt string) bool {
		return letters(prompt) != "" && strings.Contains(latest, prompt) && !strings.Contains(req.System, prompt)
	})
	if (hasResults || hasPrompt) && !recalls(e.news(req, earlier, answered), pieces(messages)) {
		return "with nothing of what that reply answers\n  dropped: " + quoted(answered) + "\n  sent:    " + quoted(req.Messages)
	}
	had := setOf(earlier)
	if slices.ContainsFunc(req.Messages, func(m llm.Message) bool { return m.Role != llm.RoleSystem && had[written(m)] }) {
		return ""
	}
	if id := lostID(retry.reply, earlier, everythingIn(req)); id != "" {
		return fmt.Sprintf("without the %s before the latest\n  the reply needs %s, which only they hold", display.Count(len(earlier), "message"), display.Quote(id))
	}
	return ""
}

// lostID returns an id that the reply passes on from a dropped result, if its
// number is nowhere in what the model still knows.
func lostID(reply llm.Message, dropped []llm.Message, known string) string {
	var results strings.Builder
	for _, message := range dropped {
		for _, result := range llm.PartsOf[llm.ToolResult](message) {
			results.WriteString(result.Content + "\n")
		}
	}
	for _, call := range reply.ToolCalls() {
		for _, argument := range gjson.Parse(string(call.Arguments)).ForEach {
			if number := numberOfID(argument.Str); number != "" && strings.Contains(results.String(), argument.Str) && !strings.Contains(known, number) {
				return argument.Str
			}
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
