package scenariofile

import (
	"errors"
	"slices"
	"strings"

	"github.com/understudy/understudy/internal/display"
	"github.com/understudy/understudy/internal/match"
	"github.com/understudy/understudy/internal/redact"
	"github.com/understudy/understudy/llm"
)

// A story is a transcript as one user's turns, which a single loop can retell.
type story struct {
	beats []*beat
	turns [][]*beat // of the beats that are not aside
}

// A beat is a model call that becomes a rule.
type beat struct {
	llm.Step
	number  int
	latest  llm.Latest
	calls   []llm.Call
	follows *beat // the beat of the same turn whose calls it answers
	trigger trigger
	once    bool // its trigger also fits a later beat
	aside   bool // it belongs to a sub-agent, or to a conversation alongside
}

type trigger struct{ key, text string }

func tell(t llm.Transcript) (*story, error) {
	s := &story{beats: beatsOf(t)}
	if len(s.beats) == 0 {
		return nil, errors.New("it holds no model call")
	}
	s.findTurns()
	s.chooseTriggers()
	return s, nil
}

// beatsOf leaves out failed attempts, unless the run ended in one.
func beatsOf(t llm.Transcript) []*beat {
	calls := map[int][]llm.Call{}
	for _, call := range t.Calls() {
		calls[call.Step] = append(calls[call.Step], call)
	}
	var beats []*beat
	for i, step := range t.Steps {
		if !step.IsModelCall() {
			continue
		}
		b := &beat{Step: step, number: i + 1, latest: step.Request.Latest(), calls: calls[i+1]}
		if n := len(beats); n > 0 && !beats[n-1].Replied() {
			beats = beats[:n-1]
		} else if n > 0 && b.completes(beats[n-1]) {
			b.latest, b.Response.Message.Parts = beats[n-1].latest, slices.Concat(beats[n-1].Response.Message.Parts, step.Response.Message.Parts)
			beats = beats[:n-1]
		}
		beats = append(beats, b)
	}
	return beats
}

// completes reports whether the two are one reply that the provider split: at a
// pause, or at a block that only it understands.
func (b *beat) completes(first *beat) bool {
	silent := first.Text() == "" && len(first.calls) == 0 && b.latest.Text == "" && len(b.latest.Results) == 0
	return b.Replied() && (first.Response.Stop == llm.StopPause || silent)
}

// resultStep returns the step that carried the results of the beat's calls, or 0.
func (b *beat) resultStep() int {
	step := 0
	for _, call := range b.calls {
		step = max(step, call.ResultStep)
	}
	return step
}

func (s *story) findTurns() {
	var waiting *beat // the turn's latest beat, until its results come
	asideResults := map[int]bool{}
	for _, b := range s.beats {
		switch {
		case asideResults[b.number] || waiting != nil && b.number < waiting.resultStep():
			b.aside, asideResults[b.resultStep()] = true, true
			continue
		case waiting == nil:
			s.turns = append(s.turns, nil)
		}
		s.turns[len(s.turns)-1] = append(s.turns[len(s.turns)-1], b)
		if b.follows, waiting = waiting, nil; b.resultStep() > 0 {
			waiting = b
		}
	}
}

// awaitedTool returns a tool whose result both the recorded agent and the
// built-in loop send before this beat, or "". An agent may add calls of its own.
func (b *beat) awaitedTool() string {
	for _, answered := range b.latest.Results {
		name := answered.Call.Name
		if b.aside || b.follows != nil && slices.ContainsFunc(b.follows.calls, func(call llm.Call) bool { return call.Name == name }) {
			return name
		}
	}
	return ""
}

// chooseTriggers goes backwards, since a rule must step aside for the later ones that it would shadow.
func (s *story) chooseTriggers() {
	laterTools, laterTexts := map[string]bool{}, []string{}
	for i, b := range slices.Backward(s.beats) {
		for _, call := range b.calls {
			laterTools[call.Name] = true
		}
		switch tool, text := b.awaitedTool(), steady(b.latest.Text); {
		case tool != "":
			b.trigger, b.once = trigger{"result", tool}, laterTools[tool]
		case b.follows == nil && len(b.latest.Results) == 0 && excerpt(text) != "":
			b.trigger = trigger{"user", excerpt(text)}
			fits := func(later string) bool { return strings.Contains(later, b.trigger.text) }
			if slices.ContainsFunc(laterTexts, fits) {
				b.trigger.text = text
				b.once = slices.ContainsFunc(laterTexts, fits)
			}
		default:
			b.trigger, b.once = trigger{key: "any"}, i < len(s.beats)-1 || len(b.calls) > 0
		}
		if b.follows == nil || len(b.latest.Results) == 0 {
			laterTexts = append(laterTexts, b.prompt())
		}
		for _, answered := range b.latest.Results {
			laterTools[answered.Call.Name] = true
		}
	}
}

// prompt returns what the user said to open a turn with this beat.
func (b *beat) prompt() string {
	if strings.TrimSpace(b.latest.Text) != "" {
		return b.latest.Text
	}
	for _, message := range slices.Backward(b.Request.Messages) {
		if message.Role == llm.RoleUser && strings.TrimSpace(message.Text()) != "" {
			return message.Text()
		}
	}
	return "(no text)"
}

// steady returns the longest stretch of a recorded text that another run would
// send too: one with no UUID, date or secret.
func steady(text string) (longest string) {
	for _, between := range strings.Split(text, redact.Placeholder) {
		for _, part := range match.SteadyParts(between) {
			if len(part) > len(longest) {
				longest = part
			}
		}
	}
	return longest
}

// excerpt returns the start of the first line that is not blank.
func excerpt(text string) string {
	const most = 80
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	if len(line) > most {
		line = strings.TrimSuffix(display.Clip(line, most), "…")
		if end := strings.LastIndexByte(line, ' '); end > most/2 {
			line = line[:end]
		}
	}
	return strings.TrimSpace(line)
}
