package llm

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// An Outline is a transcript as a person reads it: only what each step adds,
// with no ids. Filter or shorten it to make a view of your own.
type Outline []Entry

// An Entry is one item of an [Outline].
type Entry struct {
	Step int // counted from 1
	Kind EntryKind
	Tool string // for calls and results
	Text string // as it was sent; printing escapes it
	// Previous is, for [EntryStep], the step that this one follows or repeats, or 0.
	Previous int
}

// An EntryKind says what an [Entry] holds. It is printed as the entry's label.
type EntryKind string

// The kinds of entry.
const (
	EntryStep      EntryKind = "step" // opens a step; Text says how it relates to earlier ones
	EntryHTTP      EntryKind = "http" // an exchange that is not a model call
	EntryModel     EntryKind = "model"
	EntrySystem    EntryKind = "system"
	EntryTools     EntryKind = "tools"
	EntryUser      EntryKind = "user"
	EntryMedia     EntryKind = "media"
	EntryHistory   EntryKind = "history" // an assistant message that no step replied with
	EntryEdit      EntryKind = "edited"  // the agent did not send its history as it was
	EntryResult    EntryKind = "result"
	EntryToolError EntryKind = "error from"
	EntryThinking  EntryKind = "thinking"
	EntryOpaque    EntryKind = "provider"
	EntryText      EntryKind = "assistant"
	EntryRefusal   EntryKind = "refusal"
	EntryCall      EntryKind = "call"
	EntryStop      EntryKind = "stopped" // for any reason but a finished answer or tool calls
	EntryFailure   EntryKind = "failed"
)

// Outline lists what each step adds to its conversation. The model, the system
// prompt and the tools appear when they change.
func (t Transcript) Outline() Outline {
	o := outliner{canonicals: canonicals{}}
	latest := none
	for i, l := range t.trace(o.canonicals) {
		step := t.Steps[i]
		o.step = i + 1
		if !step.IsModelCall() {
			o.add(EntryStep, "", "")
			o.add(EntryHTTP, "", fmt.Sprintf("%s %s -> %d", step.Method, step.Path, step.Status))
			o.ending(step)
			continue
		}
		o.entries = append(o.entries, Entry{Step: o.step, Kind: EntryStep, Text: l.relation(latest), Previous: l.previous + 1})
		var before Step
		if l.previous != none {
			before = t.Steps[l.previous]
		} else if latest != none {
			before = t.Steps[latest]
		}
		o.settings(before, step)
		if l.edited {
			o.add(EntryEdit, "", "earlier messages were dropped or changed")
		}
		o.request(step.Request.Messages, l)
		o.reply(step.Response.Message)
		o.ending(step)
		latest = i
	}
	return o.entries
}

func (l link) relation(latest int) string {
	switch {
	case l.repeats:
		return fmt.Sprintf("retry of step %d", l.previous+1)
	case l.previous == latest:
		return ""
	case l.previous == none:
		return "new conversation"
	default:
		return fmt.Sprintf("follows step %d", l.previous+1)
	}
}

type outliner struct {
	canonicals
	entries Outline
	step    int
}

func (o *outliner) add(kind EntryKind, tool, text string) {
	o.entries = append(o.entries, Entry{Step: o.step, Kind: kind, Tool: tool, Text: text})
}

func (o *outliner) settings(before, step Step) {
	was, is := before.Request, step.Request
	if before.Dialect != step.Dialect || was.Model != is.Model {
		o.add(EntryModel, "", strings.TrimSpace(fmt.Sprintf("%s (%s)", is.Model, step.Dialect)))
	}
	if was.System != is.System {
		o.add(EntrySystem, "", cmp.Or(is.System, "(none)"))
	}
	if !slices.EqualFunc(was.Tools, is.Tools, func(a, b Tool) bool { return a.Name == b.Name }) {
		names := make([]string, len(is.Tools))
		for i, tool := range is.Tools {
			names[i] = tool.Name
		}
		o.add(EntryTools, "", cmp.Or(strings.Join(names, ", "), "(none)"))
	}
}

var entryKinds = map[Role]EntryKind{RoleSystem: EntrySystem, RoleAssistant: EntryHistory}

func (o *outliner) request(messages []Message, l link) {
	from := l.fresh
	if l.parent != none && !l.repeats {
		from = l.echoed
	}
	results := pair(PartsOf[ToolCall](messages[from:]...), PartsOf[ToolResult](messages[l.fresh:]...))
	for _, message := range messages[l.fresh:] {
		kind := entryKinds[message.Role]
		for _, part := range message.Parts {
			switch part := part.(type) {
			case Text:
				o.add(cmp.Or(kind, EntryUser), "", part.Text)
			case Media:
				o.media(part)
			case ToolCall:
				if l.parent == none {
					o.add(EntryHistory, part.Name, string(o.canonical(part.Arguments)))
				}
			case ToolResult:
				o.result(results[0])
				results = results[1:]
			}
		}
	}
}

func (o *outliner) result(answered Answered) {
	kind := EntryResult
	if answered.Result.IsError {
		kind = EntryToolError
	}
	o.add(kind, answered.Call.Name, answered.Result.Content)
	for _, media := range answered.Result.Media {
		o.media(media)
	}
}

func (o *outliner) media(m Media) {
	// A signed address carries its credential in the query.
	address, _, _ := strings.Cut(m.URL, "?")
	if m.Base64 != "" {
		address = fmt.Sprintf("(%d bytes)", len(strings.TrimRight(m.Base64, "="))*3/4)
	}
	o.add(EntryMedia, "", strings.TrimSpace(m.MIMEType+" "+address))
}

func (o *outliner) reply(message Message) {
	var text strings.Builder // providers split text at citations
	flush := func() {
		if text.Len() > 0 {
			o.add(EntryText, "", text.String())
			text.Reset()
		}
	}
	for _, part := range message.Parts {
		if part, ok := part.(Text); ok {
			text.WriteString(part.Text)
			continue
		}
		flush()
		switch part := part.(type) {
		case Thinking:
			o.add(EntryThinking, "", cmp.Or(part.Text, "(hidden)"))
		case Refusal:
			o.add(EntryRefusal, "", part.Text)
		case Media:
			o.media(part)
		case Opaque:
			o.add(EntryOpaque, "", part.Kind)
		case ToolCall:
			o.add(EntryCall, part.Name, string(o.canonical(part.Arguments)))
		}
	}
	flush()
}

func (o *outliner) ending(step Step) {
	switch stop := step.Response.Stop; {
	case step.Error != nil:
		o.add(EntryFailure, "", step.Error.Error())
	case stop != "" && stop != StopEnd && stop != StopToolCalls:
		o.add(EntryStop, "", string(stop))
	case step.Final() && step.Text() == "":
		o.add(EntryText, "", "")
	}
}
