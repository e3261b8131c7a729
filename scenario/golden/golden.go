// Package golden compares a run with a readable transcript kept in a file.
//
// The text is the same whichever dialect carried the conversation, so it leaves
// out ids, models, reasoning, token counts and providers' own words for errors.
// Write or refresh the files with
//
//	go test -update
//
// The package is built on goldie, which registers the flags -update, -template
// and -clean. A test package that declares one of them itself cannot import it.
package golden

import (
	"bytes"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/sebdah/goldie/v2"

	"github.com/understudy/understudy/llm"
)

// The files have a folder of their own because goldie's -clean empties it.
var folder = filepath.Join("testdata", "golden")

// An Option changes where the transcript is kept or what it shows.
type Option func(*settings)

type settings struct {
	name  string
	masks []mask
}

// WithName keeps the transcript under this name instead of the test's, so that
// several tests can share one file or one test can have several.
func WithName(name string) Option { return func(s *settings) { s.name = name } }

// WithMask replaces each match with a placeholder such as <label-1>. Equal
// values get equal numbers, so the file still shows where a value went.
func WithMask(label string, pattern *regexp.Regexp) Option {
	return func(s *settings) { s.masks = append(s.masks, mask{label: label, pattern: pattern}) }
}

func apply(options []Option) settings {
	var s settings
	for _, option := range options {
		option(&s)
	}
	s.masks = append(s.masks, defaultMasks()...)
	return s
}

// Assert compares the [Text] of a mock's or a recorder's transcript with
// testdata/golden/<test name>.golden, and reports whether they are equal. It
// fails t with Errorf, so the test goes on. A run with no model call fails,
// also under -update.
func Assert(t testing.TB, src interface{ Transcript() llm.Transcript }, options ...Option) bool {
	t.Helper()
	transcript := src.Transcript()
	if !slices.ContainsFunc(transcript.Steps, llm.Step.IsModelCall) {
		t.Errorf("golden: no traffic was seen: the agent made no model call, so there is nothing to compare")
		return false
	}
	name := apply(options).name
	if name == "" {
		name = t.Name()
	}
	name = fileName(name)
	seen := &complaints{TB: t}
	g := goldie.New(seen, goldie.WithFixtureDir(folder),
		goldie.WithEqualFn(func(got, want []byte) bool { return string(got) == withLF(want) }),
		goldie.WithDiffFn(func(got, want string) string { return goldie.Diff(goldie.ClassicDiff, got, withLF([]byte(want))) }))
	g.Assert(seen, name, []byte(Text(transcript, options...)))
	if seen.first != "" {
		t.Errorf("golden: %s: %s\nIf the change is intended, run this package's tests with -update.",
			filepath.ToSlash(g.GoldenFileName(t, name)), strings.TrimSpace(seen.first))
	}
	return seen.first == ""
}

// withLF undoes git's conversion of line endings. The text itself holds no CR.
func withLF(file []byte) string { return string(bytes.ReplaceAll(file, []byte("\r\n"), []byte("\n"))) }

// fileName escapes what some file system would refuse, and a folder's last dot,
// so that none is "..". Subtests become folders.
func fileName(name string) string {
	var escaped strings.Builder
	for i, r := range name {
		innerDot := r == '.' && i+1 < len(name) && name[i+1] != '/'
		if unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("_-#=+,/", r) || innerDot {
			escaped.WriteRune(r)
		} else {
			fmt.Fprintf(&escaped, "%%%X", string(r))
		}
	}
	return escaped.String()
}

// complaints keeps goldie from stopping the test, and lets Assert name the file.
type complaints struct {
	testing.TB
	first string
}

func (c *complaints) Error(args ...any) {
	if c.first == "" {
		c.first = fmt.Sprint(args...)
	}
}

func (*complaints) FailNow() {}
