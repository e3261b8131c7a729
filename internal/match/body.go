package match

import (
	"errors"
	"io"
	"mime"
	"mime/multipart"
	"net/url"
	"strings"
)

// parseBody reads a body that is not a JSON object.
func parseBody(contentType, raw string) *value {
	mediaType, params, _ := mime.ParseMediaType(contentType)
	switch {
	case holdsJSON(raw):
		return parse(raw)
	case mediaType == "application/x-www-form-urlencoded":
		return parseQuery(raw)
	case strings.HasPrefix(mediaType, "multipart/"):
		if parts, err := parseMultipart(raw, params["boundary"]); err == nil {
			return parts
		}
	}
	return newText(raw)
}

// parseQuery keeps what url.ParseQuery would drop, so that it is compared too.
func parseQuery(raw string) *value {
	unescape := func(s string) string {
		if plain, err := url.QueryUnescape(s); err == nil {
			return plain
		}
		return s
	}
	var fields []field
	for pair := range strings.SplitSeq(raw, "&") {
		if key, text, _ := strings.Cut(pair, "="); pair != "" {
			fields = append(fields, field{unescape(key), newText(unescape(text))})
		}
	}
	return newObject(fields)
}

func parseMultipart(raw, boundary string) (*value, error) {
	var fields []field
	for parts := multipart.NewReader(strings.NewReader(raw), boundary); ; {
		part, err := parts.NextPart()
		if errors.Is(err, io.EOF) && len(fields) > 0 {
			return newObject(fields), nil
		}
		if err != nil {
			return nil, err
		}
		data, err := io.ReadAll(part)
		if err != nil {
			return nil, err
		}
		content := parseBody("", string(data))
		if part.FileName() != "" {
			content = newObject([]field{
				{"filename", newText(part.FileName())}, {"type", newText(part.Header.Get("Content-Type"))}, {"content", newText(string(data))},
			})
		}
		fields = append(fields, field{part.FormName(), content})
	}
}
