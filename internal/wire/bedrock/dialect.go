// Package bedrock is the Converse API of Amazon Bedrock.
package bedrock

import (
	"cmp"
	"net/http"
	"os"
	"strings"

	"github.com/understudy/understudy/internal/wire"
	"github.com/understudy/understudy/internal/wire/amazon"
	"github.com/understudy/understudy/llm"
)

const defaultRegion = "us-east-1"

type dialect struct{}

// New returns the dialect.
func New() wire.Dialect { return dialect{} }

func (dialect) Name() llm.Dialect { return llm.BedrockConverse }

func (dialect) Vendors() []wire.Vendor {
	return []wire.Vendor{{
		Name:    "bedrock",
		BaseURL: baseURL(cmp.Or(os.Getenv("AWS_REGION"), os.Getenv("AWS_DEFAULT_REGION"), defaultRegion)),
		// AWS_ENDPOINT_URL is left out because it would redirect every other AWS service too.
		BaseURLVars: []string{"AWS_ENDPOINT_URL_BEDROCK_RUNTIME", "ANTHROPIC_BEDROCK_BASE_URL"},
		KeyVars:     []string{"AWS_BEARER_TOKEN_BEDROCK", "BEDROCK_API_KEY"},
		OtherVars: map[string]string{
			// The Go SDK prefers this token to any other credentials, and will not send it over
			// plain HTTP. So it signs with the keys below, and our client reads the second key variable.
			"AWS_BEARER_TOKEN_BEDROCK":  "",
			"AWS_ACCESS_KEY_ID":         "understudy-placeholder",
			"AWS_SECRET_ACCESS_KEY":     "understudy-placeholder",
			"AWS_SESSION_TOKEN":         "understudy-placeholder",
			"AWS_REGION":                defaultRegion,
			"AWS_EC2_METADATA_DISABLED": "true",
		},
	}}
}

// baseURL is empty for what cannot be a region, so that no key goes to another host.
func baseURL(region string) string {
	if !wire.IsPlainName(region, "") {
		return ""
	}
	return "https://bedrock-runtime." + region + ".amazonaws.com"
}

func (dialect) Routes(r *wire.Request) bool {
	_, operation := amazon.Operation(r)
	return r.Method == http.MethodPost && (operation == "converse" || operation == "converse-stream")
}

func (dialect) Recognises(r *wire.Request) bool {
	// Nova's own body on the invoke paths looks the same, but its replies are framed differently.
	_, operation := amazon.Operation(r)
	return r.Method == http.MethodPost && !strings.HasPrefix(operation, "invoke") &&
		len(r.Body.Items("messages")) > 0 && r.Body.Has("inferenceConfig", "toolConfig", "additionalModelRequestFields")
}

func (dialect) Framing(r *wire.Request) wire.Framing {
	if strings.HasSuffix(r.URL.Path, "/converse-stream") {
		return wire.EventStream
	}
	return wire.Whole
}

func (dialect) EncodeError(r *wire.Request, e llm.Error) wire.Reply { return amazon.EncodeError(r, e) }

func (dialect) EncodeStreamError(_ *wire.Request, e llm.Error, _ []wire.Frame) []wire.Frame {
	return []wire.Frame{amazon.EncodeException(e)}
}

func (dialect) DecodeError(status int, header http.Header, body string) *llm.Error {
	return amazon.DecodeError(status, header, body)
}
