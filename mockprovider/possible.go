package mockprovider

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/understudy/understudy/internal/display"
	"github.com/understudy/understudy/internal/schema"
	"github.com/understudy/understudy/llm"
)

// possible returns why no real model could answer req with resp, or nil.
func (m *Mock) possible(req llm.Request, resp llm.Response) error {
	calls, choice := resp.Message.ToolCalls(), req.ToolChoice
	for _, call := range calls {
		tool, offered := req.Tool(call.Name)
		switch name := display.Quote(call.Name); {
		case !offered || tool.Server:
			return fmt.Errorf("it calls %s, which the request does not offer (offered: %s)%s",
				name, display.List(req.ToolNames()), display.Suggest(call.Name, req.ToolNames()))
		case choice.Mode == llm.ChoiceNone:
			return fmt.Errorf("it calls %s, but the request's tool choice forbids calls", name)
		case len(choice.Names) > 0 && !slices.Contains(choice.Names, call.Name):
			return fmt.Errorf("it calls %s, but the request's tool choice allows only %s", name, display.List(choice.Names))
		}
		if err := m.schemas.validate(tool.Schema, call.Arguments); err != nil {
			return fmt.Errorf("the arguments %s break the schema that the request gives for %s: %w",
				display.Line(string(call.Arguments), 300), display.Quote(call.Name), err)
		}
	}
	switch {
	case len(calls) > 1 && choice.OneCall:
		return fmt.Errorf("it makes %d calls, but the request turns parallel calls off", len(calls))
	case len(calls) > 0 || resp.Stop != llm.StopEnd:
		return nil // a reply that is refused or cut off is bound by nothing below
	case choice.Mode == llm.ChoiceRequired && len(req.ToolNames()) == len(req.Tools):
		return errors.New("it calls no tool, but the request's tool choice requires a call")
	case req.Format != nil:
		if err := m.schemas.validate(req.Format.Schema, llm.JSON(resp.Message.Text())); err != nil {
			return fmt.Errorf("the text %s breaks the request's response format: %w", display.Quote(resp.Message.Text()), err)
		}
	}
	return nil
}

// cachedSchemas bounds the memory of a mock whose clients keep changing their tools.
const cachedSchemas = 1000

// A schemaCache compiles each schema once.
type schemaCache struct {
	mu       sync.Mutex
	compiled map[llm.JSON]*schema.Schema
}

// validate checks value against text. A schema that is absent or cannot be used
// asks only for valid JSON: providers accept more than the validator reads.
func (c *schemaCache) validate(text, value llm.JSON) error {
	c.mu.Lock()
	compiled, ok := c.compiled[text]
	if !ok {
		if c.compiled == nil || len(c.compiled) == cachedSchemas {
			c.compiled = map[llm.JSON]*schema.Schema{}
		}
		compiled, _ = schema.Compile(text)
		c.compiled[text] = compiled
	}
	c.mu.Unlock()
	switch {
	case compiled != nil:
		return compiled.Validate(value)
	case !value.Valid():
		return errors.New("not valid JSON")
	}
	return nil
}
