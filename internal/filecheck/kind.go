package filecheck

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/tidwall/gjson"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/understudy/understudy/internal/cassettefile"
	"github.com/understudy/understudy/internal/foreign"
	"github.com/understudy/understudy/internal/limit"
)

// A Kind is what a file is meant to be. A damaged file still has its kind.
type Kind int

// The kinds.
const (
	Unrelated Kind = iota
	Scenario
	Cassette
	Foreign // another tool's recording
)

// IsRecording reports whether the file holds traffic.
func (k Kind) IsRecording() bool { return k == Cassette || k == Foreign }

// KindOf reads a file to tell its kind.
func KindOf(path string) (Kind, error) {
	text, err := readText(path)
	return kindOf(path, text), err
}

// refusePipe is needed because a file is read once for its kind, and again for its content.
func refusePipe(path string) error {
	if info, err := os.Stat(path); err == nil && info.Mode()&fs.ModeNamedPipe != 0 {
		return fmt.Errorf("%s is a pipe, which can be read only once; save it to a file first", path)
	}
	return nil
}

func readText(path string) (string, error) {
	if err := refusePipe(path); err != nil {
		return "", err
	}
	data, err := limit.ReadFile(path, limit.Cassette)
	if err == nil {
		data, err = foreign.Gunzip(path, data)
	}
	if err == nil && len(data) > 0 && data[0] >= utf8.RuneSelf { // perhaps a byte order mark
		data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	}
	return string(data), err
}

func kindOf(path, text string) Kind {
	head := text[:min(len(text), 256)]
	switch {
	case strings.Contains("\n"+head, "\n"+cassettefile.Magic):
		return Cassette
	case strings.HasPrefix(head, "httprr trace"):
		return Foreign
	case filepath.Ext(path) == ".txtar" && slices.Contains(strings.Split(filepath.ToSlash(path), "/"), "cassettes"):
		return Cassette // emptied, or cut at the top; other archives are testscript's
	}
	keys := topKeys(text)
	count := func(names ...string) int {
		return len(slices.DeleteFunc(names, func(name string) bool { return !keys[name] }))
	}
	switch {
	case count("interactions", "http_interactions") > 0 && !keys["consumer"]: // Pact's contracts have interactions too
		return Foreign
	// CI files have a script, and prompt libraries have a prompt with tools.
	case count("script", "cassette", "expect", "expect_error") > 0 && count("script", "cassette", "expect", "expect_error", "prompt", "turns", "tools") > 1,
		keys["cassette"], keys["script"] && replyKey().MatchString(text):
		return Scenario
	}
	return Unrelated
}

var (
	replyKey = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[\s{,]"?(say|call|calls|user|result)"?\s*:`) })
	yamlKey  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^( *)["']?(\w+)["']?\s*:`) })
)

// topKeys finds the top-level keys without parsing, since a file with a syntax
// error must not pass for an unrelated one.
func topKeys(text string) map[string]bool {
	keys := map[string]bool{}
	if strings.HasPrefix(strings.TrimSpace(text), "{") {
		gjson.Parse(text).ForEach(func(key, _ gjson.Result) bool {
			keys[key.Str] = true
			return true
		})
		return keys
	}
	indent := ""
	for line := range strings.Lines(text) {
		if len(keys) > 0 && strings.HasPrefix(line, indent) && strings.HasPrefix(line[len(indent):], " ") {
			continue // it is nested
		}
		if match := yamlKey().FindStringSubmatch(line); match != nil {
			indent, keys[match[2]] = match[1], true
		}
	}
	return keys
}
