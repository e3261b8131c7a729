package behaviour

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/understudy/understudy/internal/jsondoc"
	"github.com/understudy/understudy/internal/match"
	"github.com/understudy/understudy/internal/wire"
	"github.com/understudy/understudy/internal/wire/dialects"
	"github.com/understudy/understudy/llm"
)

// restated lists the fields of a request that other facts describe, with the
// kind of those facts. Such a field is reported only if they all agree.
var restated = map[string]llm.EntryKind{
	"model":  llm.EntryModel,
	"system": llm.EntrySystem, "instructions": llm.EntrySystem, "systemInstruction": llm.EntrySystem, "system_instruction": llm.EntrySystem,
	"tools": KindTool, "functions": KindTool, "toolConfig.tools": KindTool,
}

// A settingsReader remembers what it has read, since settings rarely change.
type settingsReader struct {
	spellings spellings
	known     map[source][]Fact
	last      *Step
}

type source struct {
	dialect    llm.Dialect
	kind       llm.EntryKind
	name, text string
}

func newSettingsReader() *settingsReader {
	return &settingsReader{spellings: newSpellings(), known: map[source][]Fact{}}
}

// read returns the step's settings, which it may share with other steps.
func (r *settingsReader) read(s *Step) []Fact {
	last := r.last
	if r.last = s; last != nil && r.sendsTheSame(last, s) {
		return last.Settings
	}
	var facts []Fact
	add := func(kind llm.EntryKind, name, text string) {
		from := source{s.Dialect, kind, name, text}
		known, ok := r.known[from]
		if !ok {
			known = r.factsOf(from)
			r.known[from] = known
		}
		facts = append(facts, known...)
	}
	add(llm.EntryModel, "", strings.TrimSpace(s.Request.Model+" ("+string(s.Dialect)+")"))
	if s.Request.System != "" {
		add(llm.EntrySystem, "", s.Request.System)
	}
	for _, tool := range slices.SortedStableFunc(slices.Values(s.Request.Tools), func(a, b llm.Tool) int { return cmp.Compare(a.Name, b.Name) }) {
		add(KindTool, tool.Name, tool.Description)
		if tool.Schema != "" {
			add(KindSchema, tool.Name, string(tool.Schema))
		}
	}
	sent, named := s.Exchange.Request, len(facts)
	for _, name := range r.spellings[s.Dialect].Headers {
		features := strings.Fields(strings.ReplaceAll(strings.Join(sent.Header.Values(name), " "), ",", " "))
		if slices.Sort(features); len(features) > 0 {
			add(KindSetting, name, strings.Join(slices.Compact(features), ", "))
		}
	}
	if sent.JSON == nil {
		add(KindSent, "", sent.Raw)
		return facts
	}
	for _, member := range sent.JSON.Members {
		if isSetting(member) {
			add(KindField, member.Key, member.Raw())
		}
	}
	slices.SortStableFunc(facts[named:], func(a, b Fact) int { return cmp.Compare(a.Name, b.Name) })
	return facts
}

func isSetting(m jsondoc.Member) bool {
	return !slices.Contains(historyFields, m.Key) && !slices.Contains(incidentalSettings, m.Key)
}

// sendsTheSame reports whether two steps have the very same nodes for settings.
func (r *settingsReader) sendsTheSame(a, b *Step) bool {
	was, is := a.Exchange.Request, b.Exchange.Request
	return a.Dialect == b.Dialect && a.Request.Model == b.Request.Model && a.Request.System == b.Request.System && slices.Equal(a.Request.Tools, b.Request.Tools) &&
		!slices.ContainsFunc(r.spellings[a.Dialect].Headers, func(name string) bool { return !slices.Equal(was.Header.Values(name), is.Header.Values(name)) }) &&
		was.JSON != nil && is.JSON != nil && slices.EqualFunc(was.JSON.Members, is.JSON.Members, func(m, n jsondoc.Member) bool {
		return m.Key == n.Key && (!isSetting(m) || m.Value == n.Value && slices.Equal(m.Items, n.Items))
	})
}

func (r *settingsReader) factsOf(from source) []Fact {
	switch from.kind {
	case KindSchema, KindSent:
		return []Fact{newData(from.kind, from.name, from.text)}
	case KindField:
		return fieldFacts(from.name, r.spellings[from.dialect].Member(from.name, from.text))
	default:
		return []Fact{newFact(from.kind, from.name, from.text)}
	}
}

// fieldFacts gives each setting in a group, such as generationConfig, a fact of its own.
func fieldFacts(key, spelled string) []Fact {
	if spelled == "" {
		return nil
	}
	group, _ := decode(spelled).(map[string]any)
	if len(group) == 0 || restated[key] != "" {
		return []Fact{fieldFact(key, spelled)}
	}
	var facts []Fact
	for _, name := range slices.Sorted(maps.Keys(group)) {
		facts = append(facts, fieldFact(key+"."+name, encode(group[name])))
	}
	return facts
}

func fieldFact(name, text string) Fact {
	if restated[name] != "" {
		return newFact(KindField, name, text)
	}
	return newFact(KindSetting, name, text)
}

type spellings map[llm.Dialect]spelling

type spelling struct {
	wire.Layout
	*match.Speller
}

func newSpellings() spellings {
	all := spellings{}
	for _, d := range dialects.New() {
		all[d.Name()] = spelling{d.Layout(), match.NewSpeller(d.Layout())}
	}
	return all
}

// SettingsSince returns the settings that differ from those of an earlier step,
// which may be nil. One that is gone has the text "(none)".
func (s *Step) SettingsSince(earlier *Step) []Fact {
	var before, fresh []Fact
	if earlier != nil {
		if earlier.sums.settings == s.sums.settings {
			return nil
		}
		before = earlier.Settings
	}
	for _, p := range pairFacts(before, s.Settings) {
		fact := p.Either()
		if p.B == nil {
			fact.Text = "(none)"
		}
		if p.Changed() && fact.Kind != KindField {
			fresh = append(fresh, fact)
		}
	}
	return fresh
}
