package scenario_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const checkedFile = `
system: You sell tea.
prompt: Buy tea
script:
  - {user: Buy, calls: [find: {q: tea, page: 1}, stock]}
  - {result: find, call: buy, args: {id: "${result.id}", tags: [a, b], filter: {contains: x}}}
  - {error: buy, say_json: {ok: false, left: 9007199254740993}}
tools:
  find: {returns: {id: T-1}}
  stock: {returns: 4}
  buy: {error: card declined}
  refund: {}
expect: `

// In each check, «a|b» marks the one change that turns a pass (a) into a failure (b).
func TestEveryCheckCanPassAndFail(t *testing.T) {
	for _, check := range []string{
		`calls: [«find, stock|stock, find», buy]`,
		`calls: [together: [stock, «find], buy|buy], find»]`,
		`«calls_include: [find]|calls: []»`,
		`calls_in_order: [«find, buy|buy, find»]`,
		`calls_in_any_order: [buy, find«, stock|»]`,
		`calls_within: [buy, find, refund«, stock|»]`,
		`never: «refund|buy»`,
		`never: «refund|refnud»`,
		`never: [find: {q: «coffee|tea», page: 1}]`,
		`times: {find: «1|2»}`,
		`at_least: [{call: find, partial: {q: tea}, count: «1|2»}]`,
		`at_most: {find: «1|0»}`,
		`calls_include: [find: {q: tea«, page: 1|»}]`,
		`calls_include: [find: {q: tea, page: «1|"1"»}]`,
		`calls_include: [find: {$partial: {q: «tea|te»}}]`,
		`calls_include: [find: {q: {$contains: «te|x», $matches: a$}, page: {$anything: true}}]`,
		`calls_include: [find: {q: {$one_of: [x, «tea|y»]}, page: {$optional: 1}, size: {$optional: 5}}]`,
		`calls_include: [find: {q: {$not: «x|tea»}, page: {$all_of: [{$equals: 1}, {$schema: {type: integer}}]}}]`,
		`calls_include: [{call: find, partial: {«size|page»: {$absent: true}}}]`,
		`calls_include: [{call: buy, partial: {id: {$from_result: «find.id|stock»}}}]`,
		`calls_include: [{call: buy, partial: {tags: [a, {$matches: «b|c»}], filter: {$literal: {contains: x}}}}]`,
		`calls_include: [{call: find, returns: {id: «T-1|T-2»}}]`,
		`calls_include: [{call: stock, returns: «4|5», unanswered: false}]`,
		`calls_include: [{call: «find|buy», succeeds: true}]`,
		`calls_include: [{call: «buy|find», fails: true}]`,
		`calls_include: [{call: buy, fails: «declined|stolen»}]`,
		`calls_include: [{call: buy, fails: {matches: «^card|^declined»}}]`,
		`calls_include: [{call: find, fails: true}], errors_match: {contains: «T-1|T-2»}`,
		`calls_include: [{call: «find|buy», succeeds: true}], errors_are_json: true`,
		`answer: '{"ok":false,"left":9007199254740993}«|.»'`,
		`answer: {contains: [ok, «left|right»]}`,
		`answer: [{contains: ok}, {not: {contains: «right|left»}}]`,
		`answer: {not: {one_of: [{contains: up}, {contains: «right|left»}]}}`,
		`answer: {json: {ok: false, left: «9007199254740993|9007199254740992»}}`,
		`answer: {json: '{"left": 9007199254740993, "ok": «false|true»}'}`,
		`answer: {partial: {ok: «false|true»}}`,
		`answer: {schema: {type: object, required: [«ok|id»]}}`,
		`system: {equals: You sell «tea|coffee».}`,
		`offers: [«refund|steal»]`,
		`offers_only: [find, stock, buy«, refund|»]`,
		`model: «claude-sonnet-4-5|gpt-4o»`,
		`max_steps: «3|2»`,
		`max_tokens: «100000|10»`,
		`conversation: {opening: «tea|coffee», expect: {max_steps: 3}}`,
		`each_conversation: [{max_steps: 3}, {max_steps: «4|2»}]`,
	} {
		before, rest, _ := strings.Cut(check, "«")
		choices, after, _ := strings.Cut(rest, "»")
		passing, failing, _ := strings.Cut(choices, "|")
		file := checkedFile
		if strings.Contains(check, "errors_") { // they matter only where the dialect has no flag
			file = "model: openai/gpt-4o" + file
		}
		result := playFile(t, file+"{"+before+passing+after+"}")
		require.NoError(t, result.Err, check)
		assert.NotEmpty(t, result.Outcomes, check)

		result = playFile(t, file+"{"+before+failing+after+"}")
		require.Error(t, result.Err, check)
		assert.Len(t, result.Answers, 1, check)
	}
}
