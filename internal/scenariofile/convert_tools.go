package scenariofile

import (
	"cmp"
	"context"
	"slices"

	"go.yaml.in/yaml/v4"

	"github.com/understudy/understudy/internal/yamldoc"
	"github.com/understudy/understudy/llm"
	"github.com/understudy/understudy/loop"
)

// CheckTool returns why the built-in loop would refuse a tool of this name and schema.
func CheckTool(name string, schema llm.JSON) error {
	tool := loop.Tool{Name: name, Schema: schema, Run: func(context.Context, llm.JSON) (string, error) { return "", nil }}
	_, err := loop.New(llm.ProviderFunc(nil), loop.WithTools(tool))
	return err
}

// tools returns the offered tools, canned with the results that the agent sent.
func (s *story) tools() *yaml.Node {
	beats := slices.Concat(s.turns...)
	calls := map[string][]llm.Call{}
	for _, b := range beats {
		for _, call := range b.calls {
			calls[call.Name] = append(calls[call.Name], call)
		}
	}
	tools, seen := yamldoc.NewMapping(), map[string]bool{}
	for _, b := range beats {
		for _, tool := range b.Request.Tools {
			if !tool.Server && !seen[tool.Name] && CheckTool(tool.Name, "") == nil {
				tools.Add(tool.Name, cannedTool(tool, calls[tool.Name]))
				seen[tool.Name] = true
			}
		}
	}
	if len(tools.Content) == 0 {
		return nil
	}
	return tools.Node
}

func cannedTool(tool llm.Tool, calls []llm.Call) *yaml.Node {
	canned := yamldoc.NewMapping().AddText("description", tool.Description)
	if schema := objectNode(tool.Schema); schema != nil && CheckTool(tool.Name, tool.Schema) == nil {
		canned.Add("schema", schema)
	}
	var order []llm.JSON
	byArguments := map[llm.JSON][]llm.Call{}
	for _, call := range calls {
		key := call.Arguments.Canonical()
		if byArguments[key] == nil {
			order = append(order, key)
		}
		byArguments[key] = append(byArguments[key], call)
	}
	if len(order) < 2 || sameOutcome(calls) {
		return addOutcomes(canned, calls)
	}
	cases := yamldoc.NewList()
	for _, key := range order {
		args := cmp.Or(wantedArgs(byArguments[key][0].Arguments), yamldoc.NewMapping().Node)
		cases.Content = append(cases.Content, addOutcomes(yamldoc.NewMapping().Add("args", args), byArguments[key]))
	}
	return canned.Add("cases", cases).Node
}

type outcome struct {
	content string
	failed  bool
}

func outcomeOf(call llm.Call) outcome {
	if call.Result == nil {
		return outcome{content: "ok"}
	}
	return outcome{call.Result.Content, call.Result.IsError}
}

func sameOutcome(calls []llm.Call) bool {
	return !slices.ContainsFunc(calls, func(call llm.Call) bool { return outcomeOf(call) != outcomeOf(calls[0]) })
}

func addOutcomes(to yamldoc.Mapping, calls []llm.Call) *yaml.Node {
	if len(calls) == 0 {
		return to.Node
	}
	if !sameOutcome(calls) {
		sequence := yamldoc.NewList()
		for i := range calls {
			sequence.Content = append(sequence.Content, addOutcomes(yamldoc.NewMapping(), calls[i:i+1]))
		}
		return to.Add("sequence", sequence).Node
	}
	result := outcomeOf(calls[0])
	if result.failed {
		return to.AddText("error", cmp.Or(result.content, "failed")).Node
	}
	value := jsonNode(llm.JSON(result.content))
	if value == nil || value.Kind == yaml.ScalarNode {
		value = yamldoc.NewText(result.content)
	}
	return to.Add("returns", value).Node
}
