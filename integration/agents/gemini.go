package agents

import (
	"context"
	"reflect"
	"slices"

	"google.golang.org/genai"

	"github.com/understudy/understudy/llm"
)

const (
	geminiModel   = "gemini-3-flash-preview"
	vertexProject = "example-project"
	vertexRegion  = "us-east5"
)

// Gemini through genai. Given an HTTP client, it looks for no credentials.
var (
	Gemini = geminiSDK("gemini", func(endpoint Endpoint) genai.ClientConfig {
		return genai.ClientConfig{Backend: genai.BackendGeminiAPI, APIKey: endpoint.Key("GEMINI_API_KEY")}
	})
	GeminiOnVertex = geminiSDK("gemini-on-vertex", func(Endpoint) genai.ClientConfig {
		return genai.ClientConfig{Backend: genai.BackendVertexAI, Project: vertexProject, Location: vertexRegion}
	})
)

type geminiSession struct {
	client  *genai.Client
	config  *genai.GenerateContentConfig
	history []*genai.Content
	stream  bool
}

func geminiSDK(name string, backend func(Endpoint) genai.ClientConfig) SDK {
	return SDK{name, llm.Gemini, func(ctx context.Context, endpoint Endpoint, config Config) (Session, error) {
		settings := backend(endpoint)
		settings.HTTPClient = endpoint.Client()
		client, err := genai.NewClient(ctx, &settings)
		if err != nil {
			return nil, err
		}
		return &geminiSession{client: client, config: geminiConfig(config), stream: config.Stream}, nil
	}}
}

func geminiConfig(config Config) *genai.GenerateContentConfig {
	settings := &genai.GenerateContentConfig{}
	if config.System != "" {
		settings.SystemInstruction = genai.NewContentFromText(config.System, genai.RoleUser)
	}
	var functions []*genai.FunctionDeclaration
	for _, tool := range config.Tools {
		functions = append(functions, &genai.FunctionDeclaration{Name: tool.Name, ParametersJsonSchema: tool.Params.schema()})
	}
	if functions != nil {
		settings.Tools = []*genai.Tool{{FunctionDeclarations: functions}}
	}
	if config.Format != nil {
		settings.ResponseMIMEType, settings.ResponseJsonSchema = "application/json", config.Format.schema()
	}
	if config.Think {
		settings.ThinkingConfig = &genai.ThinkingConfig{IncludeThoughts: true}
	}
	return settings
}

func (s *geminiSession) AddUser(text string) {
	s.history = append(s.history, genai.NewContentFromText(text, genai.RoleUser))
}

func (s *geminiSession) AddResults(results []Result) {
	var parts []*genai.Part
	for _, result := range results {
		parts = append(parts, &genai.Part{FunctionResponse: &genai.FunctionResponse{ID: result.Call.ID, Name: result.Call.Name, Response: result.Output}})
	}
	s.history = append(s.history, genai.NewContentFromParts(parts, genai.RoleUser))
}

func (s *geminiSession) Generate(ctx context.Context) (Reply, error) {
	said := &genai.Content{Role: genai.RoleModel}
	reply := Reply{Keep: func() { s.history = append(s.history, said) }}
	chunks := func(yield func(*genai.GenerateContentResponse, error) bool) {
		yield(s.client.Models.GenerateContent(ctx, geminiModel, s.history, s.config))
	}
	if s.stream {
		chunks = s.client.Models.GenerateContentStream(ctx, geminiModel, s.history, s.config)
	}
	for chunk, err := range chunks {
		if err != nil {
			return Reply{}, err
		}
		if usage := chunk.UsageMetadata; usage != nil {
			reply.InputTokens, reply.OutputTokens = int(usage.PromptTokenCount), int(usage.CandidatesTokenCount+usage.ThoughtsTokenCount)
		}
		for _, candidate := range chunk.Candidates {
			reply.Stop = stopOf(candidate.FinishReason, genai.FinishReasonStop)
			if candidate.Content != nil {
				said.Parts = append(said.Parts, candidate.Content.Parts...)
			}
		}
	}
	// A stream may end with empty text, which the SDK would send back as a part with no data.
	said.Parts = slices.DeleteFunc(said.Parts, func(part *genai.Part) bool { return reflect.ValueOf(*part).IsZero() })
	for _, part := range said.Parts {
		switch call := part.FunctionCall; {
		case call != nil:
			reply.Calls = append(reply.Calls, Call{call.ID, call.Name, jsonOf(call.Args)})
		case part.Thought:
			reply.Thinking += part.Text
		default:
			reply.Text += part.Text
		}
	}
	return reply, nil
}
