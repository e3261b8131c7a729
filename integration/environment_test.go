package integration_test

import (
	"os"
	"testing"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/bedrock"
	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/bedrockruntime"
	"github.com/aws/aws-sdk-go-v2/service/bedrockruntime/types"
	ollama "github.com/ollama/ollama/api"
	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/responses"
	sashabaranov "github.com/sashabaranov/go-openai"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/genai"

	mock "github.com/understudy/understudy/mockprovider"
)

// The clients here are built from the environment alone, and also make the
// calls that agents make beside a conversation.

const (
	greeting      = "Good day to you."
	bedrockClaude = "us.anthropic.claude-sonnet-4-5-20250929-v1:0"
)

// setEnv stops the test before any client is built unless the variables point at the mock.
func setEnv(t *testing.T, variables ...string) {
	model := mock.New(t, mock.Script{mock.OnAny().Say("You said: ${user}")})
	model.SetEnv(t)
	for _, name := range variables {
		require.Contains(t, os.Getenv(name), model.URL(), name)
	}
}

func TestOpenAIFromTheEnvironment(t *testing.T) {
	setEnv(t, "OPENAI_BASE_URL")
	client, ctx := openai.NewClient(), t.Context()

	response, err := client.Responses.New(ctx, responses.ResponseNewParams{Model: "gpt-5", Input: responses.ResponseNewParamsInputUnion{OfString: openai.String(greeting)}})
	require.NoError(t, err)
	stored, err := client.Responses.Get(ctx, response.ID, responses.ResponseGetParams{})
	require.NoError(t, err)
	assert.Equal(t, "You said: "+greeting, stored.OutputText())

	count, err := client.Responses.InputTokens.Count(ctx, responses.InputTokenCountParams{Input: responses.InputTokenCountParamsInputUnion{OfString: openai.String(greeting)}})
	require.NoError(t, err)
	assert.Equal(t, response.Usage.InputTokens, count.InputTokens)

	models, err := client.Models.List(ctx)
	require.NoError(t, err)
	require.NotEmpty(t, models.Data)
	model, err := client.Models.Get(ctx, models.Data[0].ID)
	require.NoError(t, err)
	assert.Equal(t, models.Data[0].ID, model.ID)

	embedded, err := client.Embeddings.New(ctx, openai.EmbeddingNewParams{Model: "text-embedding-3-small", Dimensions: openai.Int(8),
		Input: openai.EmbeddingNewParamsInputUnion{OfArrayOfStrings: []string{"red", greeting}}})
	require.NoError(t, err)
	require.Len(t, embedded.Data, 2)

	settings := sashabaranov.DefaultConfig(os.Getenv("OPENAI_API_KEY"))
	settings.BaseURL = os.Getenv("OPENAI_BASE_URL")
	packed, err := sashabaranov.NewClientWithConfig(settings).CreateEmbeddings(ctx, sashabaranov.EmbeddingRequest{
		Model: sashabaranov.SmallEmbedding3, Input: greeting, Dimensions: 8, EncodingFormat: sashabaranov.EmbeddingEncodingFormatBase64})
	require.NoError(t, err)
	require.Len(t, packed.Data[0].Embedding, 8)
	assert.InDeltaSlice(t, embedded.Data[1].Embedding, packed.Data[0].Embedding, 1e-6)
}

var anthropicGreeting = []anthropic.MessageParam{anthropic.NewUserMessage(anthropic.NewTextBlock(greeting))}

func TestAnthropicFromTheEnvironment(t *testing.T) {
	setEnv(t, "ANTHROPIC_BASE_URL")
	require.NotEmpty(t, os.Getenv("ANTHROPIC_API_KEY"))
	client, ctx := anthropic.NewClient(), t.Context()

	message, err := client.Messages.New(ctx, anthropic.MessageNewParams{Model: "claude-sonnet-4-5", MaxTokens: 100, Messages: anthropicGreeting})
	require.NoError(t, err)
	assert.Equal(t, "You said: "+greeting, message.Content[0].Text)

	count, err := client.Messages.CountTokens(ctx, anthropic.MessageCountTokensParams{Model: "claude-sonnet-4-5", Messages: anthropicGreeting})
	require.NoError(t, err)
	assert.Equal(t, message.Usage.InputTokens, count.InputTokens)

	models, err := client.Models.List(ctx, anthropic.ModelListParams{})
	require.NoError(t, err)
	require.NotEmpty(t, models.Data)
	model, err := client.Models.Get(ctx, models.Data[0].ID, anthropic.ModelGetParams{})
	require.NoError(t, err)
	assert.Contains(t, model.ID, "claude")
}

func TestGeminiFromTheEnvironment(t *testing.T) {
	setEnv(t, "GOOGLE_GEMINI_BASE_URL")
	ctx := t.Context()
	client, err := genai.NewClient(ctx, &genai.ClientConfig{Backend: genai.BackendGeminiAPI})
	require.NoError(t, err)

	response, err := client.Models.GenerateContent(ctx, "gemini-2.5-flash", genai.Text(greeting), nil)
	require.NoError(t, err)
	assert.Equal(t, "You said: "+greeting, response.Text())

	count, err := client.Models.CountTokens(ctx, "gemini-2.5-flash", genai.Text(greeting), nil)
	require.NoError(t, err)
	assert.Equal(t, response.UsageMetadata.PromptTokenCount, count.TotalTokens)

	models, err := client.Models.List(ctx, nil)
	require.NoError(t, err)
	require.NotEmpty(t, models.Items)
	model, err := client.Models.Get(ctx, models.Items[0].Name, nil)
	require.NoError(t, err)
	assert.Contains(t, model.Name, "models/gemini")

	embedded, err := client.Models.EmbedContent(ctx, "gemini-embedding-001", genai.Text(greeting), &genai.EmbedContentConfig{OutputDimensionality: new(int32(8))})
	require.NoError(t, err)
	assert.Len(t, embedded.Embeddings[0].Values, 8)
}

func TestBedrockFromTheEnvironment(t *testing.T) {
	setEnv(t, "AWS_ENDPOINT_URL_BEDROCK_RUNTIME", "ANTHROPIC_BEDROCK_BASE_URL")
	require.Equal(t, "true", os.Getenv("AWS_EC2_METADATA_DISABLED"))
	ctx := t.Context()
	settings, err := config.LoadDefaultConfig(ctx, config.WithSharedConfigFiles([]string{}), config.WithSharedCredentialsFiles([]string{}))
	require.NoError(t, err)
	client := bedrockruntime.NewFromConfig(settings)
	messages := []types.Message{{Role: types.ConversationRoleUser, Content: []types.ContentBlock{&types.ContentBlockMemberText{Value: greeting}}}}

	output, err := client.Converse(ctx, &bedrockruntime.ConverseInput{ModelId: aws.String(bedrockClaude), Messages: messages})
	require.NoError(t, err)
	assert.Equal(t, types.StopReasonEndTurn, output.StopReason)

	count, err := client.CountTokens(ctx, &bedrockruntime.CountTokensInput{ModelId: aws.String(bedrockClaude),
		Input: &types.CountTokensInputMemberConverse{Value: types.ConverseTokensRequest{Messages: messages}}})
	require.NoError(t, err)
	assert.Equal(t, output.Usage.InputTokens, count.InputTokens)

	hosted := anthropic.NewClient(bedrock.WithConfig(settings))
	message, err := hosted.Messages.New(ctx, anthropic.MessageNewParams{Model: bedrockClaude, MaxTokens: 100, Messages: anthropicGreeting})
	require.NoError(t, err)
	assert.Equal(t, "You said: "+greeting, message.Content[0].Text)
}

func TestOllamaFromTheEnvironment(t *testing.T) {
	setEnv(t, "OLLAMA_HOST")
	ctx := t.Context()
	client, err := ollama.ClientFromEnvironment()
	require.NoError(t, err)

	var answer string
	request := &ollama.ChatRequest{Model: "qwen3:8b", Messages: []ollama.Message{{Role: "user", Content: greeting}}}
	require.NoError(t, client.Chat(ctx, request, func(chunk ollama.ChatResponse) error {
		answer += chunk.Message.Content
		return nil
	}))
	assert.Equal(t, "You said: "+greeting, answer)

	require.NoError(t, client.Heartbeat(ctx))
	models, err := client.List(ctx)
	require.NoError(t, err)
	require.NotEmpty(t, models.Models)
	shown, err := client.Show(ctx, &ollama.ShowRequest{Model: models.Models[0].Name})
	require.NoError(t, err)
	assert.NotEmpty(t, shown.Capabilities)

	embedded, err := client.Embed(ctx, &ollama.EmbedRequest{Model: "nomic-embed-text", Input: []string{"red", greeting}, Dimensions: 8})
	require.NoError(t, err)
	require.Len(t, embedded.Embeddings, 2)
	assert.Len(t, embedded.Embeddings[1], 8)
}
