package llm

import (
	"slices"
	"strings"
)

// A link places a step in its conversation. Steps are counted from 0, and none
// stands for no step.
type link struct {
	previous int    // the step that this one follows or repeats
	parent   int    // the step whose reply the request carries
	echoed   int    // where that reply starts in the request's messages
	fresh    int    // where the messages start that no earlier step has shown
	repeats  bool   // previous gave no usable reply, and this step asks again
	followed bool   // a later step follows or repeats this one
	carried  string // the start of a cut answer, which this step's reply continues
	edited   bool   // the messages that previous sent have since been dropped or changed
}

const none = -1

// A clue leads from a request to an earlier step: what stood before a reply,
// and what the reply said. Zero stands for anything.
type clue struct{ before, reply uint64 }

// A setting describes the messages before a reply, from most to least exact.
// The looser ones survive a trimmed history or a changed system prompt.
type setting struct{ exact, history, ends, recent, opening uint64 }

// A tracer works out which step follows which from content alone, since ids
// may be missing, regenerated, or equal in two conversations.
type tracer struct {
	*digester
	steps     []Step
	continued map[int]bool // cut replies that were not retried
	links     []link
	asked     []uint64       // each step's request; for a continuation, the request whose reply was cut
	histories [][2]uint64    // each step's messages; and the same without what a retry or a continuation added
	whole     map[clue][]int // usable replies that wait to be followed
	spoiled   map[clue][]int // the other replies that wait
	failed    map[clue][]int // requests that wait to be repeated
	doubtful  map[clue][]int // cut replies that seem to have been retried, by their text
	last      map[clue]int   // the latest reply, followed or not
}

// trace links the steps. A request may look like the retry of a cut reply that
// later turns out to be continued; it then belongs to an identical conversation,
// and the steps are linked again with that known.
func (t Transcript) trace(arguments canonicals) []link {
	const passes = 8 // one is the rule; the bound keeps the time linear
	continued := map[int]bool{}
	for pass := 1; ; pass++ {
		known := len(continued)
		if links := t.tracePass(continued, arguments); len(continued) == known || pass == passes {
			return links
		}
	}
}

func (t Transcript) tracePass(continued map[int]bool, arguments canonicals) []link {
	const cluesPerStep = 14
	tr := tracer{
		continued: continued, asked: make([]uint64, len(t.Steps)), histories: make([][2]uint64, len(t.Steps)),
		digester: newDigester(arguments), steps: t.Steps, links: make([]link, len(t.Steps)),
		whole: make(map[clue][]int, cluesPerStep*len(t.Steps)), last: make(map[clue]int, cluesPerStep*len(t.Steps)),
		spoiled: map[clue][]int{}, failed: map[clue][]int{}, doubtful: map[clue][]int{},
	}
	for i, step := range t.Steps {
		tr.links[i] = link{previous: none, parent: none}
		if !step.IsModelCall() {
			continue
		}
		tr.load(step.Request.Messages)
		tr.links[i] = tr.place(step.Request)
		if previous := tr.links[i].previous; previous != none {
			tr.links[previous].followed = true
		}
		tr.compareHistory(i)
		tr.register(i)
	}
	return tr.links
}

// compareHistory notes whether step i still opens with what the step before it sent.
func (tr *tracer) compareHistory(i int) {
	l, all := &tr.links[i], tr.prefixes[len(tr.steps[i].Request.Messages)]
	tr.histories[i] = [2]uint64{all, all}
	if l.previous == none {
		return
	}
	kept, before := l.echoed, tr.histories[l.previous]
	if l.repeats || l.parent == none {
		kept = l.fresh
	}
	l.edited = !slices.Contains(before[:], tr.prefixes[kept])
	if !l.edited && (l.repeats || tr.steps[l.previous].spoiled()) {
		tr.histories[i][1] = before[1]
	}
}

// cutOff reports whether the reply ended before the model had finished.
func (s Step) cutOff() bool {
	return s.Error != nil || s.Response.Stop == StopTokenLimit || s.Response.Stop == StopPause
}

// spoiled reports whether an agent has reason to make the request again.
func (s Step) spoiled() bool {
	calls := s.ToolCalls()
	return s.cutOff() || s.Response.Stop == StopMalformedCall || s.Response.Stop == StopContentFilter ||
		len(calls) == 0 && s.Text() == "" ||
		slices.ContainsFunc(calls, func(call ToolCall) bool { return !call.Arguments.Valid() })
}

func (tr *tracer) setting(req Request, n int) setting {
	s := setting{exact: tr.text(tr.prefixes[n], req.System), history: tr.text(tr.prefixes[n], "", "history")}
	if n > 0 {
		s.opening = tr.text(tr.prefixes[1], "", "opening")
		s.recent = tr.text(tr.message(req.Messages[n-1]), "", "recent")
		s.ends = tr.text(tr.join(s.opening, s.recent), req.System)
	}
	return s
}

// tail identifies a request by its last turn, which trimming leaves alone.
func (tr *tracer) tail(req Request) clue {
	start, _ := turnBefore(req.Messages, len(req.Messages))
	return clue{tr.text(0, req.System), tr.span(req.Messages[start:])}
}

// register makes step i findable by the requests that come after it.
func (tr *tracer) register(i int) {
	step := tr.steps[i]
	s, e := tr.setting(step.Request, len(step.Request.Messages)), tr.echo(step.Response.Message)
	tr.asked[i] = s.exact
	if l := tr.links[i]; l.carried != "" {
		tr.asked[i] = tr.asked[l.previous]
	}
	if l := tr.links[i]; l.repeats && tr.steps[l.previous].Text() != "" {
		cut := clue{s.exact, tr.saying(tr.steps[l.previous].Text())}
		tr.doubtful[cut] = append(tr.doubtful[cut], l.previous)
	}
	waiting := tr.whole
	if step.spoiled() {
		waiting = tr.spoiled
	}
	if step.spoiled() && !tr.continued[i] {
		for _, c := range []clue{{before: s.exact}, tr.tail(step.Request)} {
			tr.failed[c] = append(tr.failed[c], i)
		}
	}
	if step.Error != nil && len(step.Response.Message.Parts) == 0 {
		return
	}
	replies := []uint64{e.content, e.withIDs}
	if carried := tr.links[i].carried; carried != "" {
		replies = append(replies, tr.saying(carried+step.Text()))
	}
	clues := append(cross([]uint64{s.exact, s.history, s.ends, s.recent, s.opening}, replies...),
		clue{before: s.exact}, clue{reply: e.content}, clue{reply: e.withIDs})
	if tr.links[i].carried != "" {
		// The agent may join the pieces as it likes, and put them where the first one stood.
		clues = append(clues, clue{before: tr.asked[i]})
	}
	for j, call := range step.ToolCalls() {
		clues = append(clues, tr.idClue(call.ID), clue{s.opening, e.calls[j]})
	}
	alone := []int{i} // most clues lead to one step, and share its list
	for _, c := range clues {
		if c == (clue{}) {
			continue
		}
		if tr.last[c] = i; len(waiting[c]) == 0 {
			waiting[c] = alone
		} else {
			waiting[c] = append(waiting[c], i)
		}
	}
}

func (tr *tracer) idClue(id string) clue {
	if id == "" {
		return clue{}
	}
	return clue{reply: tr.text(0, "", "id", id)}
}

func cross(befores []uint64, replies ...uint64) (clues []clue) {
	for _, reply := range replies {
		for _, before := range befores {
			if before != 0 && reply != 0 {
				clues = append(clues, clue{before, reply})
			}
		}
	}
	return clues
}

// repeat links a request whose first kept messages ask what step i asked.
func (tr *tracer) repeat(i, kept int) link {
	first := tr.links[i]
	trimmed := len(tr.steps[i].Request.Messages) - kept
	return link{previous: i, parent: first.parent, echoed: max(0, first.echoed-trimmed), fresh: kept, repeats: true, carried: first.carried}
}

// follow links a request that holds the reply of step i in messages[start:end].
func (tr *tracer) follow(i int, req Request, start, end int) link {
	parent := tr.steps[i]
	l := link{previous: i, parent: i, echoed: tr.splitStart(parent, req.Messages, start, end)}
	l.fresh = l.echoed
	for l.fresh < len(req.Messages) && req.Messages[l.fresh].Role == RoleAssistant {
		l.fresh++
	}
	if parent.cutOff() && len(PartsOf[ToolResult](req.Messages[end:]...)) == 0 {
		l.carried = textOf(req.Messages[start:end])
		earlier := tr.links[i].carried
		if tr.saying(l.carried) == tr.saying(parent.Text()) || !strings.HasPrefix(l.carried, strings.TrimSpace(earlier)) {
			l.carried = earlier + l.carried // the agent keeps each piece as a turn of its own
		}
	}
	return l
}

// splitStart returns where parent's reply starts, given its last turn. Some
// agents send parallel calls back as one turn each, with the results between.
func (tr *tracer) splitStart(parent Step, messages []Message, start, end int) int {
	missing := map[uint64]int{}
	for _, call := range tr.echo(parent.Response.Message).calls {
		missing[call]++
	}
	for _, call := range tr.echo(messages[start:end]...).calls {
		missing[call]--
	}
	floor := 0
	if n := len(parent.Request.Messages); n <= start && n > 0 && tr.message(messages[n-1]) == tr.message(parent.Request.Messages[n-1]) {
		floor = n
	}
	for {
		from, to := turnBefore(messages, start)
		calls := tr.echo(messages[from:to]...).calls
		if from < floor || len(calls) == 0 {
			return start
		}
		for _, call := range calls {
			if missing[call]--; missing[call] < 0 {
				return start
			}
		}
		start = from
	}
}

// turnBefore returns the bounds of the last run of assistant messages in
// messages[:n], or 0 and 0.
func turnBefore(messages []Message, n int) (start, end int) {
	turn, after := lastTurn(messages[:n])
	end = n - len(after)
	return end - len(turn), end
}
