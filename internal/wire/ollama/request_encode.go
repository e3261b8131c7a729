package ollama

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/understudy/understudy/internal/jsonx"
	"github.com/understudy/understudy/internal/wire"
	"github.com/understudy/understudy/internal/wire/openai"
	"github.com/understudy/understudy/llm"
)

type outRequest struct {
	Model    string       `json:"model"`
	Messages []outMessage `json:"messages"`
	Tools    []outTool    `json:"tools,omitzero"`
	Format   llm.JSON     `json:"format,omitzero"`
	Think    bool         `json:"think,omitzero"`
	Stream   bool         `json:"stream"`
	Options  struct {
		Temperature *float64 `json:"temperature,omitzero"`
		NumPredict  int      `json:"num_predict,omitzero"`
	} `json:"options,omitzero"`
}

type outTool struct {
	Type     string `json:"type"`
	Function struct {
		Name        string   `json:"name"`
		Description string   `json:"description,omitzero"`
		Parameters  llm.JSON `json:"parameters,omitzero"`
	} `json:"function"`
}

func (dialect) EncodeRequest(req llm.Request, stream bool, _ wire.Vendor, key string) (wire.Outgoing, error) {
	req = wire.Portable(req, llm.Ollama)
	body := outRequest{Model: req.Model, Stream: stream, Think: req.ThinkingBudget > 0}
	body.Options.Temperature, body.Options.NumPredict = req.Temperature, req.MaxTokens
	if err := errors.Join(body.setMessages(req), body.setTools(req), body.setFormat(req.Format)); err != nil {
		return wire.Outgoing{}, err
	}
	out := wire.Outgoing{Path: chatPath, Header: openai.Bearer(key)}
	if stream {
		out.Framing = wire.NDJSON
	}
	var err error
	out.Body, err = jsonx.Marshal(body) // a temperature may be NaN
	return out, err
}

// setTools offers only what may be called, since Ollama has no tool choice.
func (b *outRequest) setTools(req llm.Request) error {
	choice := req.ToolChoice
	for _, t := range req.Tools {
		switch {
		case t.Server || choice.Mode == llm.ChoiceNone || len(choice.Names) > 0 && !slices.Contains(choice.Names, t.Name):
			continue
		case t.Schema != "" && !jsonx.IsObject(string(t.Schema)):
			return fmt.Errorf("the schema of tool %q is not a JSON object", t.Name)
		}
		out := outTool{Type: "function"}
		out.Function.Name, out.Function.Description, out.Function.Parameters = t.Name, t.Description, t.Schema
		b.Tools = append(b.Tools, out)
	}
	return nil
}

func (b *outRequest) setFormat(format *llm.Format) error {
	if format == nil {
		return nil
	}
	if format.Schema != "" && !jsonx.IsObject(string(format.Schema)) {
		return errors.New("the schema of the response format is not a JSON object")
	}
	b.Format = cmp.Or(format.Schema, `"json"`)
	return nil
}

func (b *outRequest) setMessages(req llm.Request) error {
	if req.System != "" {
		b.Messages = append(b.Messages, outMessage{Role: llm.RoleSystem, Content: req.System})
	}
	for _, message := range req.Messages {
		if err := b.addMessage(message); err != nil {
			return err
		}
	}
	if len(b.Messages) == 0 { // Ollama would take it for a request to load the model
		return errors.New("the request has no messages")
	}
	return nil
}

// addMessage writes each result as a message of its own, and then the rest.
func (b *outRequest) addMessage(message llm.Message) error {
	rest := outMessage{Role: message.Role}
	if message.Role == llm.RoleTool {
		rest.Role = llm.RoleUser
	}
	var texts []string
	var err error
	for _, part := range message.Parts {
		switch part := part.(type) {
		case llm.Text:
			texts = append(texts, part.Text)
		case llm.Thinking:
			rest.Thinking += part.Text
		case llm.Media:
			err = rest.addImages(part)
		case llm.ToolCall:
			part.ID = givenID(part.ID)
			rest.addCall(part)
		case llm.ToolResult:
			result := outMessage{Role: llm.RoleTool, Content: wire.UnflaggedContent(part), ToolName: part.Name, ToolCallID: givenID(part.CallID)}
			err = result.addImages(part.Media...)
			b.Messages = append(b.Messages, result)
		}
		if err != nil {
			return err
		}
	}
	separator := "\n\n"
	if message.Role == llm.RoleAssistant { // its texts are pieces of one answer
		separator = ""
	}
	rest.Content = strings.Join(texts, separator)
	if rest.Content != "" || rest.Thinking != "" || len(rest.Images)+len(rest.ToolCalls) > 0 {
		b.Messages = append(b.Messages, rest)
	}
	return nil
}

func givenID(id string) string {
	if strings.HasPrefix(id, wire.MadeUpID) {
		return ""
	}
	return id
}

func (m *outMessage) addImages(all ...llm.Media) error {
	for _, media := range all {
		if media.URL != "" {
			return errors.New("this provider takes media inline only, not by address")
		}
		m.Images = append(m.Images, media.Base64)
	}
	return nil
}
