package behaviour

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"sync"

	"github.com/understudy/understudy/internal/jsondoc"
	"github.com/understudy/understudy/internal/traffic"
	"github.com/understudy/understudy/llm"
	"github.com/understudy/understudy/recorder/cassette"
)

// A Run is one recording, read.
type Run struct {
	Steps []*Step
	Calls int // of tools
	Usage llm.Usage
}

// A Step is one HTTP exchange. A tool's result is kept with the call and not
// with the request that carried it, so an extra call disturbs no other step.
type Step struct {
	llm.Step
	Number   int    // counted from 1
	Relation string // to earlier steps, if it does not simply follow the last
	Previous *Step  // the step that it follows or repeats, or nil
	Exchange cassette.Exchange

	Settings []Fact // what holds for the whole request: model, system prompt, tools
	Edits    []Fact // how the agent altered its history, for showing; a comparison reads the requests
	Prompt   []Fact // what the request adds to the conversation
	Reply    []Fact // what came back, with each call's result after it

	sums sums
}

type sums struct {
	settings, prompt, reply digest
	lineage                 digest // the prompts and replies of all the steps that led here
}

// Read decodes a recording.
func Read(c *cassette.Cassette) *Run {
	var pool jsondoc.Pool
	split := cassette.Cassette{Exchanges: slices.Clone(c.Exchanges)}
	for i, e := range split.Exchanges {
		split.Exchanges[i].Request = traffic.Split(e.Request, &pool)
	}
	transcript := split.Transcript()
	calls := transcript.Calls()
	run := &Run{Calls: len(calls), Usage: transcript.Usage()}
	results := indexResults(calls)
	settings := newSettingsReader()
	for outline := transcript.Outline(); len(outline) > 0; {
		head, end := outline[0], 1
		for end < len(outline) && outline[end].Step == head.Step {
			end++
		}
		s := &Step{Step: transcript.Steps[head.Step-1], Number: head.Step, Relation: head.Text, Exchange: split.Exchanges[head.Step-1]}
		if s.IsModelCall() {
			s.Settings = settings.read(s)
			s.readEntries(outline[1:end], results)
			s.Reply = append(s.Reply, undecoded(s)...)
		} else {
			s.Reply = otherCall(s.Exchange)
		}
		if head.Previous > 0 {
			s.Previous = run.Steps[head.Previous-1]
		}
		s.sumUp()
		run.Steps, outline = append(run.Steps, s), outline[end:]
	}
	return run
}

func (s *Step) sumUp() {
	s.sums = sums{settings: sumFacts(s.Settings), prompt: sumFacts(s.Prompt), reply: sumFacts(s.Reply)}
	if s.Previous != nil {
		s.sums.lineage = s.Previous.sums.lineage.and(s.Previous.said())
	}
}

// said sums up what the step adds to its conversation. A nil step adds nothing.
func (s *Step) said() digest {
	if s == nil {
		return digest{}
	}
	return s.sums.prompt.and(s.sums.reply)
}

// Tokens describes the step's usage, or returns "" if the provider gave none.
func (s *Step) Tokens() string {
	if s.Response.Usage.Total() == 0 {
		return ""
	}
	return Tokens(s.Response.Usage)
}

// Tokens describes a usage.
func Tokens(u llm.Usage) string { return fmt.Sprintf("%d in, %d out", u.InputTokens, u.OutputTokens) }

// A resultIndex moves results from the steps that sent them to their calls.
type resultIndex struct {
	byCall map[stepText][]*llm.ToolResult
	moved  map[stepText]int
}

type stepText struct {
	step       int
	tool, text string
}

func indexResults(calls []llm.Call) resultIndex {
	index := resultIndex{map[stepText][]*llm.ToolResult{}, map[stepText]int{}}
	for _, call := range calls {
		key := stepText{call.Step, call.Name, string(call.Arguments)}
		index.byCall[key] = append(index.byCall[key], call.Result)
		if call.Result != nil {
			index.moved[stepText{step: call.ResultStep, text: call.Result.Content}]++
		}
	}
	return index
}

// withResult returns the facts of a call and, if it got one, of its result.
func (r resultIndex) withResult(step int, call llm.ToolCall) []Fact {
	facts := []Fact{newData(llm.EntryCall, call.Name, string(call.Arguments))}
	key := stepText{step, call.Name, string(call.Arguments)}
	if queue := r.byCall[key]; len(queue) > 0 {
		r.byCall[key] = queue[1:]
		if result := queue[0]; result != nil && result.IsError {
			facts = append(facts, newData(llm.EntryToolError, call.Name, result.Content))
		} else if result != nil {
			facts = append(facts, newData(llm.EntryResult, call.Name, result.Content))
		}
	}
	return facts
}

func (s *Step) readEntries(entries []llm.Entry, results resultIndex) {
	calls := s.ToolCalls()
	promptMedia := -len(llm.PartsOf[llm.Media](s.Response.Message))
	for _, e := range entries {
		if e.Kind == llm.EntryMedia {
			promptMedia++
		}
	}
	for i, e := range entries {
		switch e.Kind {
		case llm.EntryModel, llm.EntryTools:
		case llm.EntryEdit:
			s.Edits = append(s.Edits, newFact(e.Kind, e.Tool, e.Text))
		case llm.EntrySystem:
			// The opening system prompt is a setting, and only the model can precede it.
			if i > 1 || e.Text != cmp.Or(s.Request.System, "(none)") {
				s.Prompt = append(s.Prompt, newFact(e.Kind, "", e.Text))
			}
		case llm.EntryUser, llm.EntryHistory:
			s.Prompt = append(s.Prompt, newFact(e.Kind, e.Tool, e.Text))
		case llm.EntryResult, llm.EntryToolError:
			key := stepText{step: s.Number, text: e.Text}
			if results.moved[key]--; results.moved[key] < 0 {
				s.Prompt = append(s.Prompt, newData(e.Kind, e.Tool, e.Text))
			}
		case llm.EntryMedia:
			if promptMedia--; promptMedia >= 0 {
				s.Prompt = append(s.Prompt, newFact(e.Kind, "", e.Text))
			} else {
				s.Reply = append(s.Reply, newFact(e.Kind, "", e.Text))
			}
		case llm.EntryCall:
			s.Reply, calls = append(s.Reply, results.withResult(s.Number, calls[0])...), calls[1:]
		case llm.EntryFailure:
			s.Reply = append(s.Reply, failure(s.Error))
		default:
			s.Reply = append(s.Reply, Fact{Kind: e.Kind, Text: e.Text})
		}
	}
	s.Reply = append(s.joinPieces(s.Reply), replyDetails(s.Response.Message)...)
}

// joinPieces undoes the ways in which a stream splits text and reasoning, and
// drops reasoning that nobody can read.
func (s *Step) joinPieces(facts []Fact) []Fact {
	facts = slices.DeleteFunc(facts, func(f Fact) bool { return f.Kind == llm.EntryThinking && f.Text == "(hidden)" })
	var joined []Fact
	for _, run := range runsOf(facts, func(a, b Fact) bool {
		return a.Kind == b.Kind && (a.Kind == llm.EntryText || a.Kind == llm.EntryThinking)
	}) {
		fact := run[0]
		if fact.Kind == llm.EntryText && s.Final() {
			fact.Kind = KindAnswer
		}
		if fact.sum == (digest{}) {
			fact = newFact(fact.Kind, "", concat(run, func(f Fact) string { return f.Text }))
		}
		joined = append(joined, fact)
	}
	return joined
}

// incidentalInError finds request ids, UUIDs and the ports of a connection.
var incidentalInError = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\b(req|resp|msg|rs|fc|call|toolu)_[A-Za-z]*\d\w{7,}|\b[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}\b|(\d+(\.\d+){3}|\]):\d+`)
})

func withoutIncidentals(text string) string { return incidentalInError().ReplaceAllString(text, "") }

func failure(err *llm.Error) Fact {
	return newFact(llm.EntryFailure, "", err.Error()).meaning(withoutIncidentals(err.Error()))
}
