package gemini

import (
	"strings"

	"github.com/tidwall/gjson"

	"github.com/understudy/understudy/internal/jsonx"
	"github.com/understudy/understudy/internal/wire"
	"github.com/understudy/understudy/llm"
)

// signed returns the native data of text or a call, which is its signature.
func signed(signature string) llm.Native {
	native := llm.Native{Dialect: llm.Gemini}
	if signature != "" {
		native.Data = llm.JSON(`{"thoughtSignature":` + jsonx.Quote(signature) + `}`)
	}
	return native
}

func signatureOf(native llm.Native) string {
	return gjson.Get(string(native.For(llm.Gemini)), "thoughtSignature").Str
}

func decodePart(part gjson.Result) llm.Part {
	var (
		kind, signature string
		data            gjson.Result
		thought         bool
	)
	eachField(part, func(name string, value gjson.Result) {
		switch name {
		case "thought":
			thought = value.Bool()
		case "thoughtSignature":
			signature = value.Str
		case "functionCall", "functionResponse", "inlineData", "fileData":
			kind, data = name, value
		case "text":
			if kind == "" || value.Str != "" && !data.IsObject() {
				kind, data = name, value
			}
		case "videoMetadata", "mediaResolution", "partMetadata":
		default:
			if data.Str == "" && !data.IsObject() {
				kind, data = name, value
			}
		}
	})
	isText := kind == "text" || kind == "" && part.IsObject()
	switch {
	case isText && thought:
		return llm.Thinking{Text: data.Str, Signature: signature, Native: signed("")}
	case isText && signature == "":
		return llm.Text{Text: data.Str}
	case isText:
		return llm.Text{Text: data.Str, Native: signed(signature)}
	case kind == "functionCall":
		call := llm.ToolCall{ID: data.Get("id").Str, Name: data.Get("name").Str, Native: signed(signature)}
		call.Arguments = wire.Arguments(field(data, "args").Raw)
		return call
	case kind == "functionResponse":
		return decodeResult(data)
	case kind == "inlineData" && signature == "": // a signed image must go back as it came
		return llm.Media{MIMEType: field(data, "mimeType").Str, Base64: data.Get("data").Str}
	case kind == "fileData":
		return llm.Media{MIMEType: field(data, "mimeType").Str, URL: field(data, "fileUri").Str}
	}
	return llm.Opaque{Kind: kind, Native: llm.Native{Dialect: llm.Gemini, Data: llm.JSON(part.Raw)}}
}

func decodeResult(data gjson.Result) llm.ToolResult {
	response := field(data, "response")
	result := llm.ToolResult{CallID: data.Get("id").Str, Name: data.Get("name").Str, Content: unwrap(response), IsError: wire.ReportsError(response.Raw)}
	for _, part := range data.Get("parts").Array() {
		// Results do not nest, and following them would cost time by the square of the depth.
		if !field(part, "functionResponse").Exists() {
			if media, ok := decodePart(part).(llm.Media); ok {
				result.Media = append(result.Media, media)
			}
		}
	}
	return result
}

// unwrap removes the lone key that only serves to make a response an object.
func unwrap(response gjson.Result) string {
	if keys := response.Map(); len(keys) == 1 {
		for _, wrapper := range []string{"output", "result"} {
			if inner, ok := keys[wrapper]; ok {
				response = inner
			}
		}
	}
	if response.Type == gjson.String {
		return response.Str
	}
	return response.Raw
}

func wrap(result llm.ToolResult) string {
	switch value := gjson.Parse(result.Content); {
	case result.IsError:
		return wire.UnflaggedContent(result)
	case value.Type != gjson.String && jsonx.Valid(result.Content):
		return `{"output":` + result.Content + `}`
	}
	return `{"output":` + jsonx.Quote(result.Content) + `}`
}

// encodePart returns "" for a part that the dialect cannot carry.
func encodePart(part llm.Part) string {
	switch part := part.(type) {
	case llm.Text:
		return object(`"text":`+jsonx.Quote(part.Text), signatureMember(signatureOf(part.Native)))
	case llm.Refusal:
		return encodePart(llm.Text{Text: part.Text})
	case llm.Thinking:
		return object(`"text":`+jsonx.Quote(part.Text), `"thought":true`, signatureMember(part.Signature))
	case llm.ToolCall:
		call := object(`"name":`+jsonx.Quote(part.Name), member("args", string(wire.ObjectArguments(part.Arguments))), idMember(part.ID))
		return object(member("functionCall", call), signatureMember(signatureOf(part.Native)))
	case llm.ToolResult:
		var media []string
		for _, m := range part.Media {
			media = append(media, encodePart(m))
		}
		response := object(`"name":`+jsonx.Quote(part.Name), member("response", wrap(part)), member("parts", list(media...)), idMember(part.CallID))
		return object(member("functionResponse", response))
	case llm.Media:
		mimeType := member("mimeType", jsonx.Quote(part.MIMEType))
		if part.URL != "" {
			return object(member("fileData", object(mimeType, member("fileUri", jsonx.Quote(part.URL)))))
		}
		return object(member("inlineData", object(mimeType, member("data", jsonx.Quote(part.Base64)))))
	case llm.Opaque:
		if data := string(part.Native.For(llm.Gemini)); jsonx.IsObject(data) {
			return data
		}
	}
	return ""
}

func encodeParts(parts []llm.Part) []string {
	encoded := make([]string, 0, len(parts))
	for _, part := range parts {
		if text := encodePart(part); text != "" {
			encoded = append(encoded, text)
		}
	}
	return encoded
}

func signatureMember(signature string) string {
	if signature == "" {
		return ""
	}
	return member("thoughtSignature", jsonx.Quote(signature))
}

func idMember(id string) string {
	if strings.HasPrefix(id, wire.MadeUpID) {
		return ""
	}
	return member("id", jsonx.Quote(id))
}
