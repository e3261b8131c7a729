package agents

import (
	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/azure"
	"github.com/openai/openai-go/v3/option"
)

const openAIModel = "gpt-5"

func openAIClient(endpoint Endpoint, config Config, onAzure bool) openai.Client {
	options := []option.RequestOption{option.WithHTTPClient(endpoint.Client())}
	if onAzure {
		options = append(options, azure.WithEndpoint("https://example.openai.azure.com", "2025-04-01-preview"),
			azure.WithAPIKey(endpoint.Key("AZURE_OPENAI_API_KEY")))
	} else {
		options = append(options, option.WithAPIKey(endpoint.Key("OPENAI_API_KEY")))
	}
	if config.NoRetries {
		options = append(options, option.WithMaxRetries(0))
	}
	return openai.NewClient(options...)
}
