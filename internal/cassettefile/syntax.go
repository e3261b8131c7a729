package cassettefile

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Magic starts every cassette. Its version follows.
const Magic = "understudy cassette v"

// The words of the format, shared by the writer and the parser.
const (
	version     = 1
	sourceLabel = "recorded against: "
	endMarker   = "-- end --"
	noResponse  = "no response"
	brokeLabel  = "broke "
	sameLabel   = "as in request "
	itemsLabel  = ", items "
	bodyLabel   = "body of "
	streamLabel = "stream of "
	prefixLabel = "prefix "
	suffixLabel = "suffix "
	binaryLabel = "base64 "

	// Signs stand for line breaks in a body, so git may convert the file's own.
	signLF = "↵"
	signCR = "␍"
)

func withSigns(s string) string {
	return strings.ReplaceAll(strings.ReplaceAll(s, "\n", signLF), "\r", signCR)
}

func marker(kind string, number int) string {
	return "-- " + kind + " " + strconv.Itoa(number) + " --"
}

// isText reports whether s can be written with signs and read back.
func isText(s string) bool {
	for i := 0; i < len(s); {
		if c := s[i]; ' ' <= c && c <= '~' || c == '\n' || c == '\r' || c == '\t' {
			i++
			continue
		}
		r, width := utf8.DecodeRuneInString(s[i:])
		if width == 1 || r == '↵' || r == '␍' || unicode.IsControl(r) { // one byte is a control character or invalid
			return false
		}
		i += width
	}
	return true
}

// quoteIfOdd returns s in a form that can end a line.
func quoteIfOdd(s string) string {
	if s == "" || s[0] == '"' || s != strings.TrimSpace(s) || !strconv.CanBackquote(s) {
		return strconv.Quote(s)
	}
	return s
}
