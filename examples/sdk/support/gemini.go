package support

import (
	"context"
	"iter"

	"google.golang.org/genai"
)

const geminiModel = "gemini-3-flash-preview"

// AskGemini answers a question through the Gemini API.
func AskGemini(ctx context.Context, client *genai.Client, question string, opts ...Option) (string, error) {
	d := newDesk(opts)
	var functions []*genai.FunctionDeclaration
	for _, t := range tools {
		functions = append(functions, &genai.FunctionDeclaration{Name: t.name, Description: t.description, ParametersJsonSchema: t.schema()})
	}
	config := &genai.GenerateContentConfig{Tools: []*genai.Tool{{FunctionDeclarations: functions}}}
	var history []*genai.Content
	return d.converse(ctx, func(results []result) (reply, error) {
		var parts []*genai.Part
		for _, r := range results {
			parts = append(parts, &genai.Part{FunctionResponse: &genai.FunctionResponse{ID: r.id, Name: r.name, Response: r.output}})
		}
		if parts == nil {
			parts = append(parts, genai.NewPartFromText(question))
		}
		history = append(history, genai.NewContentFromParts(parts, genai.RoleUser))
		said, content, err := readGemini(d.sendToGemini(ctx, client, history, config))
		history = append(history, content)
		return said, err
	})
}

type geminiChunks = iter.Seq2[*genai.GenerateContentResponse, error]

func (d desk) sendToGemini(ctx context.Context, client *genai.Client, history []*genai.Content, config *genai.GenerateContentConfig) geminiChunks {
	if d.stream {
		return client.Models.GenerateContentStream(ctx, geminiModel, history, config)
	}
	return func(yield func(*genai.GenerateContentResponse, error) bool) {
		yield(client.Models.GenerateContent(ctx, geminiModel, history, config))
	}
}

// readGemini also returns what goes back in the history, signatures included.
func readGemini(chunks geminiChunks) (reply, *genai.Content, error) {
	var said reply
	content := &genai.Content{Role: genai.RoleModel}
	for chunk, err := range chunks {
		if err != nil {
			return reply{}, nil, err
		}
		for _, candidate := range chunk.Candidates {
			said.stop, said.whole = string(candidate.FinishReason), candidate.FinishReason == genai.FinishReasonStop
			if candidate.Content == nil {
				continue
			}
			for _, part := range candidate.Content.Parts {
				if c := part.FunctionCall; c != nil {
					said.calls = append(said.calls, call{c.ID, c.Name, jsonOf(c.Args)})
				} else if part.Text == "" {
					continue // the SDK would send it back as a part with no data, which Gemini refuses
				}
				said.text += part.Text
				content.Parts = append(content.Parts, part)
			}
		}
	}
	return said, content, nil
}
