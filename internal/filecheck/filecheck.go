// Package filecheck tells scenarios and recordings from other files, validates
// them and looks for secrets in them.
package filecheck

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/understudy/understudy/internal/redact"
	"github.com/understudy/understudy/internal/rewrite"
	"github.com/understudy/understudy/recorder/cassette"
	"github.com/understudy/understudy/scenario"
)

// shownSecrets bounds the report on one file.
const shownSecrets = 20

// A Report is what was found in one file. None of it holds a secret.
type Report struct {
	Path     string
	Problems []string // each starts with the file's name
	Secrets  int
	Skipped  bool // it lay in a folder, and is neither a scenario nor a recording
}

// A Checker checks each file once, however often it is named.
type Checker struct {
	Report func(Report)
	seen   map[string]bool
}

// Check checks a file, or the scenarios and recordings in and below a folder.
// The error is for a path that cannot be read.
func (c *Checker) Check(root string) error {
	info, err := os.Stat(root)
	if err = cmp.Or(err, refusePipe(root)); err != nil {
		return err
	}
	if !info.IsDir() {
		c.file(root, true)
		return nil
	}
	root += string(filepath.Separator) // follows a root that is a symbolic link
	return filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || path == root:
			return err
		case entry.IsDir() && (strings.HasPrefix(entry.Name(), ".") || slices.Contains(othersFolders, entry.Name())):
			return fs.SkipDir
		case isCandidate(path):
			c.file(path, false)
		}
		return nil
	})
}

var (
	othersFolders = []string{"node_modules", "vendor", "venv"}
	extensions    = []string{".yaml", ".yml", ".json", ".txtar", ".httprr"}
)

func isCandidate(path string) bool {
	if !slices.Contains(extensions, filepath.Ext(strings.TrimSuffix(strings.ToLower(path), ".gz"))) {
		return false
	}
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() // reading a named pipe would never end
}

func (c *Checker) file(path string, named bool) {
	if c.seen == nil {
		c.seen = map[string]bool{}
	}
	if path = filepath.Clean(path); c.seen[path] {
		return
	}
	text, err := readText(path)
	kind := kindOf(path, text)
	if err == nil && kind == Unrelated && !named && !isScenario(path, text) {
		c.Report(Report{Path: path, Skipped: true})
		return
	}
	c.seen[path] = true
	redactor := redact.New(redact.Options{})
	var secrets []redact.Finding
	var s scenario.Scenario
	switch {
	case err != nil:
	case kind.IsRecording(), filepath.Ext(path) == ".txtar":
		var recorded *cassette.Cassette
		if recorded, err = cassette.Read(path); err == nil {
			secrets = redactor.Find(recorded.Exchanges)
		}
	default:
		if s, err = scenario.Load(path); err == nil && s.Cassette != "" {
			if _, err = os.Stat(s.Cassette); err != nil {
				err = fmt.Errorf("%s: its cassette cannot be read: %w", path, err)
			} else {
				defer c.file(s.Cassette, true)
			}
		}
	}
	if len(secrets) == 0 { // comments, summaries and damaged files can hold them too
		secrets = redactor.FindText(text)
	}
	c.Report(Report{Path: path, Secrets: len(secrets), Problems: problems(path, err, secrets)})
}

// isScenario finds the valid scenarios whose keys are hard to see, as in YAML's flow style.
func isScenario(path, text string) bool {
	if !hasWord(text, "script") && !hasWord(text, "cassette") { // spares a parse of every lock file and data set
		return false
	}
	_, err := scenario.Load(path)
	return err == nil
}

// hasWord reports whether text has the word, and not only inside a longer one.
func hasWord(text, word string) bool {
	return slices.ContainsFunc(rewrite.Occurrences(text, word, ""), func(at rewrite.Edit) bool {
		return (at.Start == 0 || !rewrite.IsWord(text[at.Start-1])) && (at.End == len(text) || !rewrite.IsWord(text[at.End]))
	})
}

func problems(path string, invalid error, secrets []redact.Finding) []string {
	var lines []string
	switch {
	case invalid != nil && len(secrets) > 0:
		// The error may quote a part of a secret that is too short to recognise.
		lines = append(lines, path+": it is also invalid; remove the secrets to see why")
	case invalid != nil:
		lines = append(lines, redact.New(redact.Options{}).Text(invalid.Error()))
	}
	for _, secret := range secrets[:min(len(secrets), shownSecrets)] {
		lines = append(lines, fmt.Sprintf("%s: secret at %s", path, secret))
	}
	if more := len(secrets) - shownSecrets; more > 0 {
		lines = append(lines, fmt.Sprintf("%s: … and %d more secrets", path, more))
	}
	return lines
}
