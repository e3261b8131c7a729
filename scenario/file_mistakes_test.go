package scenario_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/understudy/understudy/scenario"
)

const (
	validFile = "prompt: hi\nscript: [{user: hi, say: ho}]\n"
	ruleStart = "prompt: hi\nscript:\n- "
)

var mistakes = map[string]string{
	"":                                     ` the file is empty`,
	"# nothing\n---\n":                     ` the file is empty`,
	"```yaml\nprompt: hi":                  `remove the Markdown fence`,
	"prompt:\u00a0hi\nscript: []":          `line 1 has a no-break space`,
	"- a":                                  `1: the file must be a mapping, not a list`,
	"prompt: hi":                           `1: nothing plays the model`,
	"prompt: hi\nscript: []":               `2: "script" is empty`,
	"prompt: hi\nscript:":                  `2: "script" has no value`,
	"prompt: hi\nscrpt: []":                `2: unknown key "scrpt"; did you mean "script"?`,
	"prompt: caf\xe9":                      `1: the text is not UTF-8`,
	"cassette: a\npacing: {}":              `2: "pacing" has no effect without "script"`,
	"cassette: a\nvolatile: {patterns: (}": `2: "patterns": error parsing regexp`,
	"a: 1\n<<<<<<< HEAD\nb: 2\n=======\n":  `2: unresolved merge conflict`,
	"script: &a [*a]":                      `1: the YAML is nested more than 100 deep, or an alias holds itself`,

	validFile + "prompt: again":                                      `3: duplicate key "prompt"; it is also on line 1`,
	validFile + "---\nprompt: again":                                 `4: a second YAML document`,
	validFile + "cassette: a.txtar":                                  `3: "cassette" cannot stand beside "script"`,
	validFile + "model: gpt-4o":                                      `3: "model": provider: the model "gpt-4o" names no vendor`,
	validFile + "stream: maybe":                                      `3: "stream" must be true or false, not "maybe"`,
	validFile + "max_steps: 0":                                       `3: "max_steps" must be a whole number from 1 up, not "0"`,
	validFile + "system: [a]":                                        `3: "system" must be text`,
	validFile + "system: !include a":                                 `3: the tag "!include" is not supported`,
	validFile + "turns: [{expect: {max_steps: 1}}]":                  `3: the turn has no "prompt"`,
	validFile + "pacing: {per_event: 5}":                             `3: "per_event" must be a duration such as 250ms or 2s, not "5"`,
	validFile + "provider_rules: {ignore: anthropic/required-field}": `3: unknown provider rule "anthropic/required-field"; did you mean`,
	validFile + "tools: {a.b: {}}":                                   `letters, digits`,
	validFile + "tools:\n  t:":                                       `4: "t" has no value`,
	validFile + "tools: {t: {return: 1}}":                            `3: unknown key "return"; did you mean "returns"?`,
	validFile + "tools: {t: {returns: 1, error: a}}":                 `3: "error" cannot stand beside "returns"`,
	validFile + "tools: {t: {returns: {a: hi, you}}}":                `3: "you" has no value`,
	validFile + "tools: {t: {cases: [{returns: 1}]}}":                `3: a case needs args or partial`,
	validFile + "tools: {t: {sequence: [{}]}}":                       `3: an item of "sequence" needs returns or error`,

	ruleStart + "user: hi":                                          `3: the rule has no reply`,
	ruleStart + "say: hi":                                           `3: the rule has no trigger`,
	ruleStart + "user: hi\n  sya: ho":                               `4: unknown key "sya"; did you mean "say"?`,
	ruleStart + "user: hi\n  say:":                                  `4: "say" has no value`,
	ruleStart + "user: hi\n  say: null":                             `4: "say" must be text (in quotes`,
	ruleStart + "user: hi\n  say: Order #12 shipped":                `4: YAML reads "#12" as a comment`,
	ruleStart + "user: hi\n  say: Note: this":                       `put text that holds ": " in quotes`,
	ruleStart + "user: hi\n\tsay: ho":                               `indent with spaces`,
	ruleStart + "user: hi\n  args: {a: ${user}}":                    `put a reference in quotes`,
	ruleStart + "user: hi\n  say: ${reslt}":                         `did you mean "result"?`,
	ruleStart + "user: hi\n  say: ${result}":                        `needs a tool result`,
	ruleStart + "{user: hi, result: t, say: a}":                     `3: "result" cannot stand beside "user"`,
	ruleStart + "{any: false, say: a}":                              `3: "any" must be true`,
	ruleStart + "{user_matches: (, say: a}":                         `3: "user_matches": error parsing regexp`,
	ruleStart + "{user: hi, say: a, args: {}}":                      `3: "args" has no effect without "call"`,
	ruleStart + "{user: hi, call: t, args: [1]}":                    `3: "args" must be a mapping, not a list`,
	ruleStart + "{user: hi, sequence: [a, {}]}":                     `3: an item of "sequence" has no reply`,
	ruleStart + "{user: hi, say: a, stop: ennd}":                    `3: unknown stop reason "ennd"; did you mean "end"?`,
	ruleStart + "{user: hi, fail_once: reset}":                      `3: the rule has no reply`,
	ruleStart + "{user: hi, fail_always: overlod}":                  `did you mean "overload"?`,
	ruleStart + "{user: hi, fail_always: {fault: reset, wait: 1s}}": `3: only the fault rate_limit has a "wait"`,
	ruleStart + "{user: hi, say: a, optional: true}":                `2: every rule is optional and there is no check`,

	validFile + "expect:":                                              `3: "expect" has no value`,
	validFile + "expect: {}":                                           `3: "expect" is empty`,
	validFile + "expect: []":                                           `3: "expect" is empty`,
	validFile + "expect: {errors_are_json: true}":                      `3: "expect" holds only options`,
	validFile + "expect: {anwser: a}":                                  `3: unknown key "anwser"; did you mean "answer"?`,
	validFile + "expect:\n  calls:":                                    `4: "calls" has no value`,
	validFile + "expect:\n  calls:\n  - t:":                            `5: "t" has no value`,
	validFile + "expect: {calls: [{call: t, arg: {}}]}":                `3: unknown key "arg"; did you mean "args"?`,
	validFile + "expect: {calls_in_order: []}":                         `could not have failed`,
	validFile + "expect: {never: []}":                                  `3: "never" is empty`,
	validFile + "expect: {times: {}}":                                  `3: "times" is empty`,
	validFile + "expect: {times: [{call: t}]}":                         `needs "call" and "count"`,
	validFile + "expect: {at_least: {t: 0}}":                           `could not have failed`,
	validFile + "expect: {answer: {}}":                                 `3: "answer" is empty`,
	validFile + "expect: {answer: {contain: a}}":                       `3: unknown matcher "contain"; did you mean "contains"?`,
	validFile + "expect: {answer: {contains: ''}}":                     `3: "contains" is empty`,
	validFile + "expect: {answer: {matches: ''}}":                      `3: "matches" is empty`,
	validFile + "expect: {answer: {matches: (}}":                       `error parsing regexp`,
	validFile + "expect: {answer: {partial: {}}}":                      `3: "partial" is empty`,
	validFile + "expect: {answer: {schema: {}}}":                       `3: "schema" is empty`,
	validFile + "expect: {answer: {not: {contains: [a, b]}}}":          `could mean none or not all`,
	validFile + "expect: {answer: {schema: {items: {requierd: [a]}}}}": `3: unknown JSON Schema keyword "requierd"; did you mean "required"?`,
	validFile + "expect: {never: [t: {a: {contains: x}}]}":             `write the matcher "contains" as $contains`,
	validFile + "expect: {never: [t: {a: {$contain: x}}]}":             `did you mean "$contains"?`,
	validFile + "expect: {never: [t: {a: 1, $not: 2}]}":                `mixes matchers with fields`,
	validFile + "expect: {never: [t: {a: '${result.id}'}]}":            `$from_result`,
	validFile + "expect: {conversation: {opening: a}}":                 `needs "opening" and "expect"`,
}

func TestMistakesAreRefusedOnceWithTheirLine(t *testing.T) {
	for content, want := range mistakes {
		_, err := scenario.Load(saved(t, "case.yaml", content))
		if assert.ErrorContains(t, err, want, content) {
			assert.Equal(t, 1, strings.Count(err.Error(), "case.yaml:"), "%s\n%v", content, err)
		}
	}
}

func TestMistakesInJSON(t *testing.T) {
	for content, want := range map[string]string{
		"{\n\"prompt\": \"a\",\n\"prompt\": \"b\"}": `case.json:3: duplicate key "prompt"`,
		"{\n\"script\": [],\n\"promt\": 1}":         `case.json:3: unknown key "promt"`,
		"{\n\"prompt\": \"a\",}":                    `case.json:2: invalid JSON`,
		"{\n\"prompt\": [":                          `case.json:2: invalid JSON`,
		"// note\n{}":                               `JSON has no comments`,
		"[1,]":                                      `remove the extra comma`,
		"{} {}":                                     `case.json:1: invalid JSON: more text follows`,
		" \n":                                       `case.json: the file is empty`,
	} {
		_, err := scenario.Load(saved(t, "case.json", content))
		assert.ErrorContains(t, err, want)
	}
}

func TestLimits(t *testing.T) {
	laughs := "a0: &a0 [" + strings.Repeat("x", 100) + "]\n"
	for i := range 20 {
		laughs += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d, *a%[2]d]\n", i+1, i)
	}
	wide := "a: &a [" + strings.Repeat("1,", 500) + "]\nb: [" + strings.Repeat("*a,", 500) + "]"
	for _, c := range []struct{ name, content, want string }{
		{"a.yaml", wide, "past the limit of 100000 values"},
		{"a.yaml", laughs, "aliases expand the file past the limit"},
		{"a.yaml", strings.Repeat("[", 200) + strings.Repeat("]", 200), "nested more than 100 deep"},
		{"a.yaml", strings.Repeat("[", 1e5), "depth"},
		{"a.json", strings.Repeat("[", 1e5), "nested more than 100 deep"},
		{"a.yaml", strings.Repeat(" ", 16<<20+1), "larger than the limit of 16 MiB"},
	} {
		_, err := scenario.Load(saved(t, c.name, c.content))
		assert.ErrorContains(t, err, c.want)
	}
	_, err := scenario.Load(saved(t, "a.yaml", "script:\n"+strings.Repeat("- user: a\n", 2000)))
	assert.Equal(t, 10, strings.Count(err.Error(), "a.yaml:"))

	s, err := scenario.Load(saved(t, "a.yaml", "script:\n"+strings.Repeat("- {user: a, say: b}\n", 2000)))
	require.NoError(t, err)
	assert.Len(t, s.Script, 2000)
}

func FuzzLoad(f *testing.F) {
	for content := range mistakes {
		f.Add(content, false)
	}
	f.Add(checkedFile+"{calls: [together: [find, stock], buy: {id: {$from_result: find.id}}]}", false)
	files, err := scenario.Files("../examples/scenarios")
	require.NoError(f, err)
	for _, file := range files {
		content, err := os.ReadFile(file)
		require.NoError(f, err)
		f.Add(string(content), filepath.Ext(file) == ".json")
	}
	f.Fuzz(func(t *testing.T, content string, isJSON bool) {
		path := map[bool]string{false: "a.yaml", true: "a.json"}[isJSON]
		s, err := scenario.ParseFile(path, []byte(content))
		if err != nil {
			require.ErrorContains(t, err, path)
			require.NotContains(t, err.Error(), "\x1b")
			return
		}
		require.NoError(t, s.Script.Validate())
		for _, check := range s.Expect {
			require.NoError(t, check.Err())
		}
	})
}
