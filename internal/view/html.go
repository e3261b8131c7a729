package view

import (
	"bufio"
	"embed"
	"html/template"
	"io"
	"strings"
	"sync"

	"github.com/understudy/understudy/internal/display"
	"github.com/understudy/understudy/internal/view/behaviour"
	"github.com/understudy/understudy/llm"
)

//go:embed page
var pageFiles embed.FS

// pages are parsed on first use, so that other commands start no slower.
var pages = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"line":  oneLine,
		"text":  func(f behaviour.Fact) string { return strings.Join(factLines(f), "\n") },
		"class": classOf,
		"raw":   rawRequest,
		"count": display.Count,
	}).ParseFS(pageFiles, "page/*"))
})

func writePage(w io.Writer, name string, data any) error {
	buffered := bufio.NewWriter(w)
	if err := pages().ExecuteTemplate(buffered, name, data); err != nil {
		return err
	}
	return buffered.Flush()
}

// classOf returns the style sheet's name for a fact.
func classOf(f behaviour.Fact) string {
	switch f.Kind {
	case llm.EntryUser:
		return "user"
	case llm.EntryText, behaviour.KindAnswer, behaviour.KindAlternative:
		return "said"
	case llm.EntrySystem, llm.EntryThinking, llm.EntryHistory, llm.EntryEdit, llm.EntryModel, behaviour.KindTool, behaviour.KindTokens:
		return "aside"
	case llm.EntryCall:
		return "data call"
	case llm.EntryResult:
		return "data result"
	case llm.EntryToolError:
		return "data result bad"
	case llm.EntryFailure, llm.EntryRefusal, llm.EntryStop:
		return "bad"
	default:
		return "data"
	}
}

type showPage struct {
	run
	Chart chart
	Cards []card
}

// A card is a step on the timeline.
type card struct {
	*behaviour.Step
	Shown, Folded []behaviour.Fact // its new settings
}

func showHTML(w io.Writer, r run) error {
	page := showPage{run: r, Chart: chartOf(r, "step-", mostTokens(r), len(r.Steps))}
	settings := newSettings(r)
	for _, s := range r.Steps {
		c := card{Step: s}
		for _, fact := range settings[s] {
			if fact.Kind == llm.EntrySystem {
				c.Shown = append(c.Shown, fact)
			} else {
				c.Folded = append(c.Folded, fact)
			}
		}
		page.Cards = append(page.Cards, c)
	}
	return writePage(w, "show.html", page)
}

// A chart shows the tokens of each step.
type chart struct {
	Anchor string // what the id of a step's element starts with
	Most   int
	Dense  bool // too many bars to number
	Bars   []bar
	Spare  int // empty places, which keep two charts to one scale
}

type bar struct {
	*behaviour.Step
	Input, Output int // heights, in percent
}

func mostTokens(r run) (most int) {
	for _, s := range r.Steps {
		most = max(most, s.Response.Usage.Total())
	}
	return most
}

func chartOf(r run, anchor string, most, places int) chart {
	const mostNumbered = 24
	c := chart{Anchor: anchor, Most: most, Dense: places > mostNumbered, Spare: places - len(r.Steps)}
	height := func(tokens int) int {
		if tokens <= 0 {
			return 0
		}
		return max(1, int(100*float64(tokens)/float64(max(most, tokens))))
	}
	for _, s := range r.Steps {
		c.Bars = append(c.Bars, bar{s, height(s.Response.Usage.InputTokens), height(s.Response.Usage.OutputTokens)})
	}
	return c
}
