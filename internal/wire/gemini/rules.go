package gemini

import (
	"github.com/understudy/understudy/internal/wire"
	"github.com/understudy/understudy/llm"
)

func (dialect) Rules() []wire.Rule { return rules }

var rule = wire.RuleMaker(llm.Gemini, parseRequest)

var rules = []wire.Rule{
	rule("unknown-schema-keyword", unknownSchemaKeyword,
		"On the Developer API, a declaration's parameters field takes only Gemini's own schema keywords.",
		"Send the schema as parametersJsonSchema, or remove the keyword."),
	rule("required-fields", requiredFields,
		"A request needs contents, and each entry must be an object.",
		"Send the conversation in contents, as objects with a role and parts."),
	rule("empty-parts", emptyParts,
		"Every entry of contents needs at least one part.",
		"Leave an empty reply out of the history."),
	rule("function-response-name-empty", namelessResponse,
		"A functionResponse needs a name.",
		"Copy the name of the functionCall into its response."),
	rule("function-name-pattern", functionNamePattern,
		"A function name starts with a letter or an underscore and has at most 128 letters, digits, underscores, dots, colons and dashes.",
		"Rename the function."),
	rule("array-schema-without-items", arrayWithoutItems,
		"On the Developer API, every array in a declaration's parameters field needs items.",
		"Give the array an items schema, or send the schema as parametersJsonSchema."),
	rule("duplicate-function-names", duplicateFunctionNames,
		"Function names must be unique within a request.",
		"Declare each function once."),
	rule("tools-with-json-mime-type", toolsWithJSON,
		"On the Developer API, Gemini 2 models cannot combine functions with responseMimeType application/json.",
		"Ask for JSON in a request without functions, or use Gemini 3."),
	rule("call-without-user-turn", callWithoutUserTurn,
		"A function-call turn must follow a user turn or a function-response turn.",
		"Keep a user message at the start when trimming the history."),
	rule("response-without-call", responseWithoutCall,
		"A function-response turn must directly follow a model turn that holds a functionCall.",
		"Append the model's content to the history before the responses, and trim both together."),
	rule("response-count-mismatch", responseCountMismatch,
		"On Vertex AI, the one content after a function-call turn must hold as many responses as there were calls.",
		"Answer every call of the turn, all in one content."),
	rule("missing-thought-signature", missingSignature,
		"From Gemini 3 on, the first functionCall of each step since the latest user message needs its thoughtSignature.",
		"Send the model's parts back as they came, signature included."),
}
