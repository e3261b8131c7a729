package scenario_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/understudy/understudy/llm"
	"github.com/understudy/understudy/provider"
	"github.com/understudy/understudy/scenario"
)

func saved(t testing.TB, name, content string) string {
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func playFile(t *testing.T, content string) scenario.Result {
	t.Helper()
	s, err := scenario.Load(saved(t, "case.yaml", content))
	require.NoError(t, err)
	requireFitsSchema(t, content)
	return s.Play(t.Context(), nil)
}

func TestAFilePlaysInEveryDialect(t *testing.T) {
	for _, dialect := range provider.Dialects() {
		client, err := provider.ForDialect(dialect, "some-model", provider.WithKey("made-up"))
		require.NoError(t, err)
		s, err := scenario.Load("../examples/scenarios/orders.yaml", scenario.WithModel(client.String()))
		require.NoError(t, err)
		result := s.Play(t.Context(), nil)
		require.NoError(t, result.Err)
		assert.Equal(t, "orders", s.Name)
		assert.Equal(t, dialect, result.Transcript.Steps[0].Dialect)
		assert.Equal(t, []string{"Customer C-1007 has 3 recent orders."}, result.Answers)
		assert.Len(t, result.Outcomes, 2)
	}
	_, err := scenario.Load("../examples/scenarios/orders.yaml", scenario.WithModel("antropic/x"))
	assert.ErrorContains(t, err, `did you mean "anthropic"`)
}

func TestTextStaysAsTyped(t *testing.T) {
	for _, text := range []string{"3", "no", "true", "007", "1.10", "0x1F", "1e3", "2024-01-02", "12:30", ".inf", "123456789012345678901234567890"} {
		result := playFile(t, "prompt: "+text+"\nscript:\n- user: "+text+"\n  say: "+text+"\nexpect:\n  answer: "+text)
		require.NoError(t, result.Err)
		assert.Equal(t, []string{text}, result.Answers)
	}
}

func TestValuesKeepEveryDigit(t *testing.T) {
	const value = `[9007199254740993, 1.10, 1e999, .5, 007, "7", !!str 7, +4712345678, 1_000, no, True, ~, 2024-01-02, {z: 1, a: 2}]`
	const want = `{"v":[9007199254740993,1.10,1e999,0.5,"007","7","7","+4712345678","1_000","no",true,null,"2024-01-02",{"z":1,"a":2}]}`
	result := playFile(t, `{prompt: hi, script: [{user: hi, say_json: {v: `+value+`}}], expect: {answer: {json: {v: `+value+`}}}}`)
	require.NoError(t, result.Err)
	assert.Equal(t, []string{want}, result.Answers)
}

func TestAFileReadsTheSameHoweverItIsSaved(t *testing.T) {
	for name, content := range map[string]string{
		"a.yaml": "prompt: Привет\nscript:\n  - user: Привет\n    say: |-\n      日本語/\n      😀\n",
		"a.JSON": "{\n\t\"prompt\": \"Привет\",\n\t\"script\": [{\"user\":\"Привет\",\"say\":\"日本語\\/\\n\\ud83d\\ude00\"}]\n}\n",
	} {
		wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(content)
		require.NoError(t, err)
		for _, variant := range []string{content, "\uFEFF" + content, strings.ReplaceAll(content, "\n", "\r\n"), strings.TrimSpace(content), wide} {
			s, err := scenario.Load(saved(t, name, variant))
			require.NoError(t, err)
			assert.Equal(t, []string{"日本語/\n😀"}, s.Play(t.Context(), nil).Answers)
		}
	}
}

func TestRuleKeys(t *testing.T) {
	for script, want := range map[string][]string{
		`{user_matches: "^(one|two)$", say: "${user}!"}`:                               {"one!", "two!"},
		`{any: true, sequence: [a, {think: hm, say: b}]}`:                              {"a", "b"},
		`{any: true, say: a, times: 1}, {any: true, say: b}`:                           {"a", "b"},
		`{any: true, sequence: [a]}, {any: true, say: b}`:                              {"a", "b"},
		`{any: true, parts: [a, {think: hm}, {say: b}]}`:                               {"ab", "ab"},
		`{any: true, model: gpt, say: a, optional: true}, {any: true, say: b}`:         {"b", "b"},
		`{any: true, system: cook, say: a, optional: true}, {any: true, say: b}`:       {"b", "b"},
		`{any: true, model: claude, system: pilot, say: a}`:                            {"a", "a"},
		`&first {user: one, say: a}, {<<: *first, user: two}`:                          {"a", "a"},
		`{user: "", call: nope, wrong_on_purpose: true}, {error: nope, say: oh}`:       {"oh", "oh"},
		`{any: true, say: a whole answer, fail_once: [reset, {fault: cut, after: 3}]}`: {"a whole answer", "a whole answer"},
	} {
		result := playFile(t, `{system: A pilot., stream: true, turns: [one, two], script: [`+script+`]}`)
		require.NoError(t, result.Err, script)
		assert.Equal(t, want, result.Answers, script)
	}
}

func TestWaitsAndUsage(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		result := playFile(t, `
turns: [one, two]
pacing: {first_token: 2s}
stall_timeout: 1m
script:
  - {user: one, say: a, fail_once: [{fault: rate_limit, wait: 30s}, stall], pacing: {chunk_size: 1}}
  - {user: two, say: b, usage: {input_tokens: 70, output_tokens: 7}}
`)
		require.NoError(t, result.Err)
		assert.InDelta(t, 92, time.Since(start).Seconds(), 0.5)
		assert.Equal(t, llm.Usage{InputTokens: 70, OutputTokens: 7}, result.Transcript.Steps[3].Response.Usage)
	})
}

func TestRunsThatMustFail(t *testing.T) {
	const looping = `prompt: hi, script: [{any: true, call: t}], `
	for content, want := range map[string]string{
		`prompt: hi, script: [{user: hi, say: a}, {user: bye, say: b}]`:                                         "case.yaml:1 was never used",
		`script: [{user: hi, say: a}]`:                                                                          "no prompt",
		`prompt: hi, script: [{user: hi, say: a}], expect_error: true`:                                          "expected to fail",
		`prompt: hi, script: [{user: hi, fail_always: quota}], expect_error: step limit`:                        "wrong error",
		`prompt: hi, script: [{user: hi, say: a, fail_once: overload}], retries: 0`:                             "agent failed",
		`turns: [{prompt: hi, expect: {answer: b}}, hi], script: [{user: hi, sequence: [a, b]}]`:                "turn 1: ",
		`prompt: hi, script: [{user: hi, say: a}], provider_rules: {expect_refusal: anthropic/required-fields}`: "no request broke",
		looping + `tools: {t: {returns: 1}}, max_requests: 2, expect_error: true`:                               "run away",
		looping + `tools: {t: {}}, expect_error: true`:                                                          "case.yaml:1: the canned tool t has no answer",
		looping + `tools: {t: {sequence: [returns: 1]}}, expect_error: true`:                                    "sequence of 1 has run out",
		looping + `tools: {t: {cases: [{args: {a: 1}, returns: 1}]}}, expect_error: true`:                       "no case fits",
		looping + `tools: {t: {returns: 1, schema: {type: object, required: [a]}}}`:                             "break the schema",
	} {
		assert.ErrorContains(t, playFile(t, "{"+content+"}").Err, want, content)
	}
	result := playFile(t, "{"+looping+"tools: {t: {returns: 1}}, max_steps: 2, expect_error: step limit}")
	require.NoError(t, result.Err)
	assert.Len(t, result.Transcript.Steps, 2)
}

func TestProviderRulesCanBeIgnoredOrExpected(t *testing.T) {
	noMessages := func(_ context.Context, env *scenario.Env, _ string) (string, error) {
		resp, err := env.Client().Post("http://model.test/v1/chat/completions", "application/json",
			strings.NewReader(`{"model":"gpt-4o"}`))
		if err != nil {
			return "", err
		}
		return resp.Status[:3], resp.Body.Close()
	}
	for rules, status := range map[string]string{
		"{ignore: all}": "200", "{ignore: [openai-chat/required-fields]}": "200", "{expect_refusal: openai-chat/required-fields}": "400", "{}": "",
	} {
		s, err := scenario.Load(saved(t, "a.yml", `{prompt: hi, script: [{any: true, say: a, optional: true}], expect: {max_steps: 1}, provider_rules: `+rules+`}`))
		require.NoError(t, err)
		if result := s.Play(t.Context(), noMessages); status == "" {
			assert.ErrorContains(t, result.Err, "would be refused")
		} else {
			assert.NoError(t, result.Err)
			assert.Equal(t, []string{status}, result.Answers)
		}
	}
}

func TestCannedToolsStartAfreshInEachRun(t *testing.T) {
	s, err := scenario.Load(saved(t, "a.yaml", `
prompt: hi
script:
  - user: hi
    calls: [t: {n: 1}, t: {n: 1}, t: {n: 2, s: abc}, t: {n: 3}]
  - {result: t, say: done}
tools:
  t:
    returns: 007
    cases:
      - {args: {n: 1}, sequence: [error: busy, returns: {ok: true}]}
      - {partial: {s: {$contains: b}}, returns: 1.10}
`))
	require.NoError(t, err)
	for range 2 {
		result := s.Play(t.Context(), nil)
		require.NoError(t, result.Err)
		var got []string
		for _, call := range result.Transcript.Calls() {
			got = append(got, call.Result.Content)
		}
		assert.Equal(t, []string{"busy", `{"ok":true}`, "1.10", "007"}, got)
		assert.True(t, result.Transcript.Calls()[0].Result.IsError)
	}
}

func TestFilesAndRunDir(t *testing.T) {
	dir := t.TempDir()
	_, err := scenario.Files(dir)
	require.ErrorContains(t, err, "holds no scenario file")
	_, err = scenario.Files(filepath.Join(dir, "absent"))
	require.ErrorIs(t, err, os.ErrNotExist)

	for _, name := range []string{"a.yaml", "b.YML", "sub/c.json", ".d.yaml", ".git/e.json", "cassettes/f.yaml", "scenario.schema.json", "g.txt"} {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(`{"prompt": "`+name+`", "script": [{"any": true, "say": "hi"}]}`), 0o600))
	}
	var prompts []string
	scenario.RunDir(t, dir, func(ctx context.Context, env *scenario.Env, prompt string) (string, error) {
		prompts = append(prompts, prompt)
		return scenario.Loop("ollama/some-model", nil)(ctx, env, prompt)
	})
	assert.Equal(t, []string{"a.yaml", "b.YML", "sub/c.json"}, prompts)

	files, err := scenario.Files(filepath.Join(dir, "g.txt"))
	require.NoError(t, err)
	assert.Equal(t, []string{filepath.Join(dir, "g.txt")}, files)
}
