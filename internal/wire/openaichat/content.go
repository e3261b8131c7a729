package openaichat

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/understudy/understudy/internal/jsonx"
	"github.com/understudy/understudy/internal/wire"
	"github.com/understudy/understudy/llm"
)

func native(data string) llm.Native { return llm.Native{Dialect: llm.OpenAIChat, Data: llm.JSON(data)} }

func opaque(kind string, value gjson.Result) llm.Opaque {
	return llm.Opaque{Kind: kind, Native: native(value.Raw)}
}

// members are those of an object, read in one pass where each Get would make its own.
type members []member

type member struct {
	key   string
	value gjson.Result
}

func membersOf(object gjson.Result) members {
	return appendMembers(make(members, 0, 6), object) // inlined, so the array stays on the caller's stack
}

func appendMembers(all members, object gjson.Result) members {
	for key, value := range object.ForEach {
		all = append(all, member{key.Str, value})
	}
	return all
}

// get returns the last value with that key, as most parsers do.
func (all members) get(key string) gjson.Result {
	for i := len(all) - 1; i >= 0; i-- {
		if all[i].key == key {
			return all[i].value
		}
	}
	return gjson.Result{}
}

// list returns the items of an array, and nothing for any other value.
func list(value gjson.Result) []gjson.Result {
	if !value.IsArray() {
		return nil
	}
	return value.Array()
}

// asText returns a string's text, or the JSON that stands where a string should.
func asText(value gjson.Result) string {
	if value.Type == gjson.String || value.Type == gjson.Null {
		return value.Str
	}
	return value.Raw
}

// joinText returns the text of a string or of a list of text parts.
func joinText(content gjson.Result) string {
	return llm.Message{Parts: readContent(content)}.Text()
}

func readContent(content gjson.Result) []llm.Part {
	if !content.IsArray() {
		if text := asText(content); text != "" {
			return []llm.Part{llm.Text{Text: text}}
		}
	}
	var parts []llm.Part
	for _, item := range list(content) {
		parts = append(parts, readPart(item))
	}
	return parts
}

func readPart(item gjson.Result) llm.Part {
	if item.Type == gjson.String {
		return llm.Text{Text: item.Str}
	}
	kind := item.Get("type").Str
	switch kind {
	case "text":
		return llm.Text{Text: item.Get("text").Str}
	case "image_url", "video_url", "audio_url", "document_url":
		value := item.Get(kind)
		return wire.ParseMedia(cmp.Or(value.Str, value.Get("url").Str))
	case "input_audio":
		audio := item.Get(kind)
		if format := audio.Get("format").Str; format != "" {
			return llm.Media{MIMEType: "audio/" + strings.Replace(format, "mp3", "mpeg", 1), Base64: audio.Get("data").Str}
		}
	case "file":
		if data := item.Get("file.file_data").Str; data != "" {
			return wire.ParseMedia(data)
		}
	}
	return opaque(kind, item)
}

type outPart struct {
	Type     string    `json:"type"`
	Text     *string   `json:"text,omitzero"`
	Thinking []outPart `json:"thinking,omitzero"`
	Image    outImage  `json:"image_url,omitzero"`
	Audio    outAudio  `json:"input_audio,omitzero"`
	File     outFile   `json:"file,omitzero"`

	raw llm.JSON // if set, the whole part
}

type outImage struct {
	URL string `json:"url"`
}

type outAudio struct {
	Data   string `json:"data"`
	Format string `json:"format"`
}

type outFile struct {
	Name string `json:"filename"`
	Data string `json:"file_data"`
}

func textPart(text string) outPart { return outPart{Type: "text", Text: &text} }

func mediaPart(media llm.Media) outPart {
	class, subtype, _ := strings.Cut(media.MIMEType, "/")
	switch {
	case class == "" || class == "image":
		return outPart{Type: "image_url", Image: outImage{wire.MediaURL(media)}}
	case class == "audio" && media.URL == "":
		return outPart{Type: "input_audio", Audio: outAudio{media.Base64, strings.Replace(strings.TrimPrefix(subtype, "x-"), "mpeg", "mp3", 1)}}
	}
	return outPart{Type: "file", File: outFile{"document." + subtype, wire.MediaURL(media)}}
}

// encodeContent prefers a plain string, which every vendor takes.
func encodeContent(parts []outPart) llm.JSON {
	switch {
	case len(parts) == 0:
		return `""`
	case len(parts) == 1 && parts[0].Text != nil:
		return llm.JSON(jsonx.Quote(*parts[0].Text))
	}
	items := make([]string, len(parts))
	for i, part := range parts {
		if items[i] = string(part.raw); part.raw == "" {
			items[i] = jsonx.MustMarshal(part)
		}
	}
	return llm.JSON("[" + strings.Join(items, ",") + "]")
}
