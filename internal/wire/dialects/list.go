package dialects

import (
	"github.com/understudy/understudy/internal/wire"
	"github.com/understudy/understudy/internal/wire/anthropic"

	// bedrock

	// gemini

	"github.com/understudy/understudy/internal/wire/ollama"

	"github.com/understudy/understudy/internal/wire/openaichat"

	"github.com/understudy/understudy/internal/wire/openairesponses"
)

var constructors = []func() wire.Dialect{
	anthropic.New,

	// bedrock

	// gemini

	ollama.New,

	openairesponses.New,

	openaichat.New,
}
