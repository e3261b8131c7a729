package dialects

import (
	"github.com/understudy/understudy/internal/wire"
	"github.com/understudy/understudy/internal/wire/anthropic"
	"github.com/understudy/understudy/internal/wire/bedrock"
	"github.com/understudy/understudy/internal/wire/gemini"
	"github.com/understudy/understudy/internal/wire/ollama"
	"github.com/understudy/understudy/internal/wire/openaichat"
	"github.com/understudy/understudy/internal/wire/openairesponses"
)

var constructors = []func() wire.Dialect{
	anthropic.New,
	bedrock.New,
	gemini.New,
	ollama.New,
	openairesponses.New,
	openaichat.New,
}
