package docs_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func read(t *testing.T, path string) string {
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(data)
}

func pages(t *testing.T) []string {
	paths, err := filepath.Glob("*.md")
	require.NoError(t, err)
	return append(paths, "../README.md")
}

// squeeze makes indentation and line breaks irrelevant.
func squeeze(code string) string { return strings.Join(strings.Fields(code), " ") }

func TestGoCodeInTheDocsIsCompiled(t *testing.T) {
	var source strings.Builder
	require.NoError(t, filepath.WalkDir("..", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.Name() == "node_modules" || entry.Name() == "testdata" || entry.Name() == ".git" && entry.IsDir():
			return filepath.SkipDir
		case strings.HasSuffix(path, ".go"):
			source.WriteString(squeeze(read(t, path)))
		}
		return nil
	}))
	goBlock, blocks := regexp.MustCompile("(?s)```go\n(.*?)```"), 0
	for _, page := range pages(t) {
		for _, block := range goBlock.FindAllStringSubmatch(read(t, page), -1) {
			blocks++
			for paragraph := range strings.SplitSeq(block[1], "\n\n") {
				assert.True(t, strings.Contains(source.String(), squeeze(paragraph)), "%s shows code that no Go file holds:\n%s", page, paragraph)
			}
		}
	}
	assert.NotZero(t, blocks)
}

func TestLinksLeadSomewhere(t *testing.T) {
	link := regexp.MustCompile(`\]\(([^)#:]+)(#[^)]*)?\)`)
	code := regexp.MustCompile("(?s)```.*?```|`[^`\n]*`")
	for _, page := range pages(t) {
		for _, found := range link.FindAllStringSubmatch(code.ReplaceAllString(read(t, page), ""), -1) {
			_, err := os.Stat(filepath.Join(filepath.Dir(page), found[1]))
			assert.NoError(t, err, page)
		}
	}
}

func TestTheReadmeListsEveryPage(t *testing.T) {
	readme := read(t, "../README.md")
	for _, page := range pages(t) {
		if page != "../README.md" {
			assert.Contains(t, readme, "(docs/"+page+")")
		}
	}
}
