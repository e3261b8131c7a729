package scenariofile

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/understudy/understudy/internal/wire/dialects"
	"github.com/understudy/understudy/internal/yamldoc"
	"github.com/understudy/understudy/llm"
)

// loopSteps is the built-in loop's step limit where a file sets none.
const loopSteps = 5

// Convert returns a scenario file that plays the transcript again.
func Convert(t llm.Transcript) ([]byte, error) {
	s, err := tell(t)
	if err != nil {
		return nil, err
	}
	first, lastTurn := s.turns[0][0], s.turns[len(s.turns)-1]
	file := yamldoc.NewMapping()
	if dialect := dialects.New().Named(first.Dialect); dialect != nil && strings.TrimSpace(first.Request.Model) != "" {
		file.AddText("model", dialect.Vendors()[0].Name+"/"+first.Request.Model)
	}
	file.AddFlag("stream", first.Streamed)
	if longest := len(slices.MaxFunc(s.turns, func(a, b []*beat) int { return len(a) - len(b) })); longest >= loopSteps {
		file.Add("max_steps", yamldoc.NewLiteral(longest+1))
	}
	file.AddText("system", first.Request.System)
	if len(s.turns) == 1 {
		file.AddText("prompt", first.prompt())
	} else {
		turns := yamldoc.NewList()
		for i, turn := range s.turns {
			item := yamldoc.NewMapping().AddText("prompt", turn[0].prompt()).Add("expect", s.expect(turn))
			if i < len(s.turns)-1 && failsLoop(turn) {
				item.HeadComment = "The built-in loop fails here: this turn ends without a whole answer."
			}
			turns.Content = append(turns.Content, item.Node)
		}
		file.Add("turns", turns)
	}
	file.Add("script", s.script()).Add("tools", s.tools())
	file.AddFlag("expect_error", failsLoop(lastTurn))
	if len(s.turns) == 1 {
		file.Add("expect", s.expect(lastTurn))
	}
	return yamldoc.Marshal(file.Node)
}

func failsLoop(turn []*beat) bool {
	last := turn[len(turn)-1]
	return !last.ended() || len(last.calls) == 0 && strings.TrimSpace(last.Text()) == ""
}

// expect returns the checks of one turn.
func (s *story) expect(turn []*beat) *yaml.Node {
	calls, last := yamldoc.NewList(), turn[len(turn)-1]
	for _, b := range turn {
		for _, call := range b.calls {
			calls.Content = append(calls.Content, expectedCall(call))
		}
	}
	checks := yamldoc.NewMapping()
	switch asideCalls := slices.ContainsFunc(s.beats, func(b *beat) bool { return b.aside && len(b.calls) > 0 }); {
	case !last.Replied() && len(calls.Content) == 0:
	case !asideCalls:
		checks.Add("calls", calls)
	case len(calls.Content) > 0:
		checks.Add("calls_in_order", calls)
	}
	if start := excerpt(last.Text()); last.Final() && start != "" {
		checks.Add("answer", yamldoc.NewMapping().AddText("contains", start).Node)
	}
	if len(checks.Content) == 0 {
		return nil
	}
	return checks.Node
}

func expectedCall(call llm.Call) *yaml.Node {
	args := wantedArgs(call.Arguments)
	switch {
	case call.Result == nil:
		return yamldoc.NewMapping().AddText("call", call.Name).Add("args", args).AddFlag("unanswered", true).Node
	case args == nil:
		return yamldoc.NewText(call.Name)
	}
	return yamldoc.NewMapping().Add(call.Name, args).Node
}

// wantedArgs returns arguments that match only themselves, or nil if they are broken.
func wantedArgs(arguments llm.JSON) *yaml.Node {
	args := objectNode(arguments)
	if args != nil && holdsMatcher(args, true) {
		return yamldoc.NewMapping().Add(MatcherPrefix+"literal", args).Node
	}
	return args
}

func holdsMatcher(n *yaml.Node, top bool) bool {
	var keys []string
	for i := 0; n.Kind == yaml.MappingNode && i < len(n.Content); i += 2 {
		keys = append(keys, n.Content[i].Value)
	}
	return slices.ContainsFunc(keys, NamesMatcher) || !top && LooksLikeMatcher(keys) || LooksLikeReference(n.Value) ||
		slices.ContainsFunc(n.Content, func(child *yaml.Node) bool { return holdsMatcher(child, false) })
}
