package gemini

import (
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/understudy/understudy/internal/jsonx"
	"github.com/understudy/understudy/internal/wire"
	"github.com/understudy/understudy/llm"
)

// skipSignature is Google's stand-in for calls that no Gemini model signed.
var skipSignature = base64.StdEncoding.EncodeToString([]byte("skip_thought_signature_validator"))

// builtInTools are those that need no settings, which an [llm.Tool] does not carry.
var builtInTools = []string{"codeExecution", "googleMaps", "googleSearch", "urlContext"}

func (dialect) EncodeRequest(req llm.Request, stream bool, vendor wire.Vendor, key string) (wire.Outgoing, error) {
	if req.Model == "" {
		return wire.Outgoing{}, errors.New("the request names no model")
	}
	req = wire.Portable(req, llm.Gemini)
	tools, err := encodeTools(req.Tools)
	if err != nil {
		return wire.Outgoing{}, err
	}
	config, err := encodeConfig(req)
	if err != nil {
		return wire.Outgoing{}, err
	}
	var system string
	if req.System != "" {
		system = object(member("parts", list(encodePart(llm.Text{Text: req.System}))))
	}

	out := wire.Outgoing{Path: modelPath(vendor.BaseURL, req.Model) + ":" + methodGenerate, Header: http.Header{}}
	if stream {
		out.Path, out.Framing = modelPath(vendor.BaseURL, req.Model)+":"+methodStream+"?alt=sse", wire.SSECRLF
	}
	if key != "" {
		out.Header.Set(keyHeader, key)
	}
	out.Body = object(
		member("systemInstruction", system),
		member("tools", tools),
		member("toolConfig", encodeToolChoice(req)),
		member("generationConfig", config),
		member("contents", encodeContents(req.Messages, versionOf(req.Model))),
	)
	return out, nil
}

func modelPath(baseURL, model string) string {
	path := "/models/" + url.PathEscape(strings.TrimPrefix(model, "models/"))
	for _, end := range []string{"/v1", "/v1beta", "/v1beta1", "/v1alpha", "/publishers/google"} {
		if strings.HasSuffix(strings.TrimSuffix(baseURL, "/"), end) {
			return path
		}
	}
	return "/v1beta" + path
}

func encodeContents(messages []llm.Message, model version) string {
	turns := wire.Turns(messages)
	if len(turns) > 0 && len(turns[0].ToolCalls()) > 0 {
		// A trimmed history may open with a call, which must follow a user turn.
		turns = slices.Insert(turns, 0, llm.UserMessage("(The conversation continues.)"))
	}
	contents := make([]string, 0, len(turns))
	for _, turn := range turns {
		role := `"role":"user"`
		if turn.Role == llm.RoleAssistant {
			role = `"role":"model"`
		}
		if model.mayReach(3) {
			signFirstCall(turn.Parts, skipSignature)
		} else {
			turn.Parts = liftResultMedia(turn.Parts)
		}
		if parts := encodeParts(turn.Parts); len(parts) > 0 {
			contents = append(contents, object(role, member("parts", list(parts...))))
		}
	}
	return list(contents...)
}

// signFirstCall reports whether parts holds a call. A signed call stays as it is.
func signFirstCall(parts []llm.Part, signature string) bool {
	for i, part := range parts {
		if call, ok := part.(llm.ToolCall); ok {
			if signatureOf(call.Native) == "" {
				call.Native = signed(signature)
				parts[i] = call
			}
			return true
		}
	}
	return false
}

// liftResultMedia moves media behind the results, as only Gemini 3 takes it inside them.
func liftResultMedia(parts []llm.Part) []llm.Part {
	for i := range parts {
		if result, ok := parts[i].(llm.ToolResult); ok {
			for _, media := range result.Media {
				parts = append(parts, media)
			}
			result.Media = nil
			parts[i] = result
		}
	}
	return parts
}

func encodeTools(tools []llm.Tool) (string, error) {
	var groups, functions []string
	for _, tool := range tools {
		switch {
		case tool.Schema != "" && !jsonx.Valid(string(tool.Schema)):
			return "", fmt.Errorf("the schema of tool %q is not JSON", tool.Name)
		case !tool.Server:
			functions = append(functions, object(
				member("name", jsonx.Quote(tool.Name)),
				member("description", jsonx.Quote(tool.Description)),
				member("parametersJsonSchema", string(tool.Schema)),
			))
		case slices.Contains(builtInTools, camelCase(tool.Name)):
			groups = append(groups, object(member(camelCase(tool.Name), "{}")))
		}
	}
	if len(functions) > 0 {
		groups = slices.Insert(groups, 0, object(member("functionDeclarations", list(functions...))))
	}
	return list(groups...), nil
}

func encodeToolChoice(req llm.Request) string {
	mode, names := "VALIDATED", req.ToolChoice.Names // AUTO takes no names
	switch {
	case len(req.ToolNames()) == 0 || req.ToolChoice.Mode == llm.ChoiceAuto && len(names) == 0:
		return ""
	case req.ToolChoice.Mode == llm.ChoiceNone:
		mode, names = "NONE", nil
	case req.ToolChoice.Mode == llm.ChoiceRequired:
		mode = "ANY"
	}
	config := object(member("mode", jsonx.Quote(mode)), member("allowedFunctionNames", jsonx.MustMarshal(names)))
	return object(member("functionCallingConfig", config))
}

func encodeConfig(req llm.Request) (string, error) {
	var settings []string
	if req.Temperature != nil {
		temperature, err := jsonx.Marshal(*req.Temperature)
		if err != nil {
			return "", fmt.Errorf("temperature: %w", err)
		}
		settings = append(settings, member("temperature", temperature))
	}
	if req.MaxTokens > 0 {
		settings = append(settings, count("maxOutputTokens", req.MaxTokens))
	}
	if req.ThinkingBudget > 0 {
		settings = append(settings, member("thinkingConfig", object(`"includeThoughts":true`, count("thinkingBudget", req.ThinkingBudget))))
	}
	if req.Format != nil {
		schema := string(req.Format.Schema)
		if schema != "" && !jsonx.Valid(schema) {
			return "", errors.New("the response schema is not JSON")
		}
		settings = append(settings, `"responseMimeType":"application/json"`, member("responseJsonSchema", schema))
	}
	if len(settings) == 0 {
		return "", nil
	}
	return object(settings...), nil
}
