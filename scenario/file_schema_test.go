package scenario_test

import (
	"encoding/json"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/understudy/understudy/internal/schema"
	"github.com/understudy/understudy/internal/yamldoc"
	"github.com/understudy/understudy/llm"
	"github.com/understudy/understudy/scenario"
)

const schemaPath = "../docs/scenario.schema.json"

var fileSchema = sync.OnceValues(func() (*schema.Schema, error) {
	text, err := os.ReadFile(schemaPath)
	if err != nil {
		return nil, err
	}
	return schema.Compile(llm.JSON(text))
})

func schemaVerdict(t *testing.T, content string) error {
	compiled, err := fileSchema()
	require.NoError(t, err)
	root, err := yamldoc.Open("file.yaml", []byte(content), 100)
	require.NoError(t, err)
	return compiled.Validate(llm.JSON(strings.ReplaceAll(root.JSON(), "1e999", "1"))) // the validator reads float64
}

func requireFitsSchema(t *testing.T, content string) {
	t.Helper()
	require.NoError(t, schemaVerdict(t, content), content)
}

// The loader lists the known names when it meets an unknown one.
func TestTheSchemaHasTheLoadersNames(t *testing.T) {
	var published struct {
		Definitions map[string]struct {
			Properties map[string]json.RawMessage
			Enum       []string
		}
	}
	text, err := os.ReadFile(schemaPath)
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(text, &published))
	manual, err := os.ReadFile("../docs/scenario-files.md")
	require.NoError(t, err)
	probes := map[string]string{
		"scenario":      "zzz: 1",
		"turn":          "turns: [zzz: 1]",
		"rule":          "script: [zzz: 1]",
		"reply":         "script: [sequence: [zzz: 1]]",
		"part":          "script: [parts: [zzz: 1]]",
		"scriptedCall":  "script: [calls: [{call: t, zzz: 1}]]",
		"usage":         "script: [usage: {zzz: 1}]",
		"stop":          "script: [stop: zzz]",
		"fault":         "script: [fail_always: {zzz: 1}]",
		"faultName":     "script: [fail_always: zzz]",
		"pacing":        "pacing: {zzz: 1}",
		"providerRules": "provider_rules: {zzz: 1}",
		"volatile":      "volatile: {zzz: 1}",
		"tool":          "tools: {t: {zzz: 1}}",
		"toolCase":      "tools: {t: {cases: [zzz: 1]}}",
		"toolOutcome":   "tools: {t: {sequence: [zzz: 1]}}",
		"checks":        "expect: {zzz: 1}",
		"expectedCall":  "expect: {calls: [{call: t, zzz: 1}]}",
		"countedCall":   "expect: {times: [zzz: 1]}",
		"conversation":  "expect: {conversation: {zzz: 1}}",
		"textMatchers":  "expect: {answer: {zzz: 1}}",
		"valueMatchers": "expect: {calls: [t: {$zzz: 1}]}",
	}
	listed := regexp.MustCompile(`(?:known here: |the faults are )([^)\n]+)`)
	for name, definition := range published.Definitions {
		names := append(slices.Collect(maps.Keys(definition.Properties)), definition.Enum...)
		if len(names) == 0 {
			continue
		}
		require.Contains(t, probes, name)
		_, err := scenario.Load(saved(t, "a.yaml", probes[name]))
		require.Error(t, err)
		known := listed.FindStringSubmatch(err.Error())
		require.NotNil(t, known, "%s: %v", name, err)
		assert.ElementsMatch(t, strings.Split(known[1], ", "), names, name)
		for _, key := range names {
			assert.True(t, strings.Contains(string(manual), strings.TrimPrefix(key, "$")), "the manual lacks %s", key)
		}
		delete(probes, name)
	}
	assert.Empty(t, probes)
}

func TestTheSchemaAcceptsTheExamplesAndRefusesTypos(t *testing.T) {
	files, err := scenario.Files("../examples/scenarios")
	require.NoError(t, err)
	for _, file := range append(files, "testdata/converted.yaml") {
		content, err := os.ReadFile(file)
		require.NoError(t, err)
		requireFitsSchema(t, string(content))
	}
	for content, cause := range mistakes {
		if strings.Contains(cause, "unknown key") || strings.Contains(cause, "unknown matcher") || strings.Contains(cause, "the rule has no") {
			assert.Error(t, schemaVerdict(t, content), content)
		}
	}
}

func TestTheManualsFilesPass(t *testing.T) {
	manual, err := os.ReadFile("../docs/scenario-files.md")
	require.NoError(t, err)
	blocks := regexp.MustCompile("(?s)```yaml\r?\n(.*?)```").FindAllStringSubmatch(string(manual), -1)
	require.NotEmpty(t, blocks)
	for _, block := range blocks {
		assert.NoError(t, playFile(t, block[1]).Err, block[1])
	}
}
