package scenario

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/understudy/understudy/internal/display"
	"github.com/understudy/understudy/internal/scenariofile"
	"github.com/understudy/understudy/internal/yamldoc"
	"github.com/understudy/understudy/llm"
	"github.com/understudy/understudy/loop"
)

type cannedTools []cannedTool

// A cannedTool answers from a scenario file. Of its cases, the first that fits answers.
type cannedTool struct {
	loop.Tool
	place string
	cases []cannedCase
}

type cannedCase struct {
	arguments []Matcher // none for the tool's own outcome, which fits any call
	outcomes  []cannedOutcome
	repeats   bool // its one outcome answers every call
}

type cannedOutcome struct {
	content string
	err     error
}

func readTools(v yamldoc.Value) cannedTools {
	var tools cannedTools
	for _, member := range v.Members() {
		f := member.Fields("description", "schema", "returns", "error", "sequence", "cases")
		tool := cannedTool{Tool: loop.Tool{Name: member.Key, Description: f["description"].Text()}, place: member.Place()}
		if schema := f["schema"]; schema.IsMapping() {
			tool.Schema = llm.JSON(schema.JSON())
		} else if schema.Present() {
			schema.Want("a JSON Schema, as a mapping")
		}
		if err := scenariofile.CheckTool(tool.Name, tool.Schema); err != nil {
			member.Fail("%s", display.Line(err.Error(), 1000))
		}
		tool.cases = yamldoc.Each(f["cases"], readCannedCase)
		if own := readOutcomes(f); len(own.outcomes) > 0 {
			tool.cases = append(tool.cases, own)
		}
		tools = append(tools, tool)
	}
	// Sorted, so that a cassette still matches when the file's keys are reordered.
	slices.SortFunc(tools, func(a, b cannedTool) int { return strings.Compare(a.Name, b.Name) })
	return tools
}

func readCannedCase(v yamldoc.Value) cannedCase {
	sound := v.Watch()
	f := v.Fields("args", "partial", "returns", "error", "sequence")
	c := readOutcomes(f)
	if c.arguments = readArguments(f); sound() && (len(c.arguments) == 0 || len(c.outcomes) == 0) {
		v.Fail("a case needs args or partial, and returns, error or sequence")
	}
	return c
}

func readOutcomes(f yamldoc.Fields) cannedCase {
	switch f.OneOf("returns", "error", "sequence") {
	case "":
		return cannedCase{}
	case "sequence":
		return cannedCase{outcomes: yamldoc.Each(f["sequence"], func(v yamldoc.Value) cannedOutcome {
			sound := v.Watch()
			item := v.Fields("returns", "error")
			if item.OneOf("returns", "error") == "" && sound() {
				v.Fail("%s needs returns or error", v.Name())
			}
			return readOutcome(item)
		})}
	}
	return cannedCase{outcomes: []cannedOutcome{readOutcome(f)}, repeats: true}
}

func readOutcome(f yamldoc.Fields) cannedOutcome {
	switch returns := f["returns"]; {
	case returns.IsText():
		return cannedOutcome{content: returns.Text()}
	case returns.Present():
		return cannedOutcome{content: returns.JSON()}
	}
	return cannedOutcome{err: errors.New(f["error"].Filled())}
}

// agent returns the built-in loop on the tools, which start afresh in each run.
func (tools cannedTools) agent(model string, opts []loop.Option) Agent {
	type started struct{ agent Agent }
	return func(ctx context.Context, env *Env, prompt string) (string, error) {
		state := State[started](env)
		if state.agent == nil {
			running := make([]loop.Tool, len(tools))
			for i, tool := range tools {
				running[i] = tool.start(env)
			}
			state.agent = Loop(model, running, opts...)
		}
		return state.agent(ctx, env, prompt)
	}
}

func (t cannedTool) start(env *Env) loop.Tool {
	var mu sync.Mutex
	dealt := make([]int, len(t.cases))
	// The model would be told of a tool's error and go on, so the run is failed as well.
	unanswerable := func(arguments llm.JSON, why string) error {
		cause := fmt.Errorf("the canned tool %s has no answer for %s: %s", t.Name, display.Line(string(arguments), 300), why)
		mistake := fmt.Errorf("%s: %w", t.place, cause)
		env.mistake.CompareAndSwap(nil, &mistake)
		return cause
	}
	tool := t.Tool
	tool.Run = func(_ context.Context, arguments llm.JSON) (string, error) {
		got, err := decode(arguments)
		compared := &comparison{run: &run{}}
		i := slices.IndexFunc(t.cases, func(c cannedCase) bool { return err == nil && c.fits(compared, got) })
		mu.Lock()
		defer mu.Unlock()
		switch {
		case len(t.cases) == 0:
			return "", unanswerable(arguments, "give it returns, error, sequence or cases")
		case i < 0:
			return "", unanswerable(arguments, "no case fits")
		case dealt[i] == len(t.cases[i].outcomes):
			return "", unanswerable(arguments, fmt.Sprintf("its sequence of %d has run out", dealt[i]))
		}
		outcome := t.cases[i].outcomes[dealt[i]]
		if !t.cases[i].repeats {
			dealt[i]++
		}
		return outcome.content, outcome.err
	}
	return tool
}

func (c cannedCase) fits(compared *comparison, arguments any) bool {
	return !slices.ContainsFunc(c.arguments, func(m Matcher) bool { return !m.holds(compared, arguments) })
}
