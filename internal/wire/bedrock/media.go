package bedrock

import (
	"encoding/base64"
	"errors"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/understudy/understudy/internal/jsonx"
	"github.com/understudy/understudy/llm"
)

// formats lists the media that Converse takes: the block, its format and the media type.
var formats = []struct{ kind, name, mimeType string }{
	{"image", "png", "image/png"},
	{"image", "jpeg", "image/jpeg"},
	{"image", "gif", "image/gif"},
	{"image", "webp", "image/webp"},
	{"document", "pdf", "application/pdf"},
	{"document", "txt", "text/plain"},
	{"document", "md", "text/markdown"},
	{"document", "csv", "text/csv"},
	{"document", "html", "text/html"},
	{"document", "doc", "application/msword"},
	{"document", "docx", "application/vnd.openxmlformats-officedocument.wordprocessingml.document"},
	{"document", "xls", "application/vnd.ms-excel"},
	{"document", "xlsx", "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"},
	{"video", "mp4", "video/mp4"},
	{"video", "mov", "video/quicktime"},
	{"video", "mkv", "video/x-matroska"},
	{"video", "webm", "video/webm"},
	{"video", "mpeg", "video/mpeg"},
	{"audio", "mp3", "audio/mpeg"},
	{"audio", "wav", "audio/wav"},
	{"audio", "ogg", "audio/ogg"},
	{"audio", "flac", "audio/flac"},
	{"audio", "aac", "audio/aac"},
}

func decodeMedia(kind string, value gjson.Result) (llm.Media, bool) {
	name, source := value.Get("format").Str, value.Get("source")
	for _, format := range formats {
		if format.kind != kind || format.name != name {
			continue
		}
		media := llm.Media{MIMEType: format.mimeType, Base64: source.Get("bytes").Str, URL: source.Get("s3Location.uri").Str}
		if text := source.Get("text").Str; text != "" {
			media.Base64 = base64.StdEncoding.EncodeToString([]byte(text))
		}
		return media, media.Base64 != "" || media.URL != ""
	}
	return llm.Media{}, false
}

func (h *historyEncoder) mediaBlock(media llm.Media) (string, error) {
	source := `{"bytes":` + jsonx.Quote(media.Base64) + `}`
	if strings.HasPrefix(media.URL, "s3://") {
		source = `{"s3Location":{"uri":` + jsonx.Quote(media.URL) + `}}`
	} else if media.URL != "" {
		return "", errors.New("the Converse API takes media inline or from an s3:// address, and fetches no other")
	}
	for _, format := range formats {
		if format.mimeType != media.MIMEType {
			continue
		}
		var name string
		if format.kind == "document" { // each needs a name of its own
			h.documents++
			name = fmt.Sprintf(`"name":"Document %d",`, h.documents)
		}
		return `{"` + format.kind + `":{` + name + `"format":"` + format.name + `","source":` + source + `}}`, nil
	}
	return "", fmt.Errorf("the Converse API takes no media of type %q", media.MIMEType)
}
