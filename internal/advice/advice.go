// Package advice holds the hints that name a Go option, and their counterparts
// for someone who writes scenario files or runs the command. A message is built
// with the Go wording, and reworded where the reader is known.
package advice

import (
	"regexp"
	"strings"
	"sync"
)

// The hints, as a Go test's author reads them. Each is a whole phrase, so that
// rewording leaves alone the user's own text in a message.
const (
	Optional         = "if the agent may skip it, mark it Optional"
	WrongOnPurpose   = "To send it anyway, mark the rule WrongOnPurpose."
	MaxRequests      = "If it needs more, raise the limit with WithMaxRequests."
	ErrorRule        = "the tool failed after a fault; add an OnError rule"
	ErrorResults     = "or use WithErrorResults"
	TimesInSequence  = "so it cannot have Times as well"
	UsageTotals      = "the cached tokens in InputTokens, and the reasoning tokens in OutputTokens"
	ErrorConvention  = "add the option ErrorsMatch or ErrorsAreJSON to the checks."
	Unanswered       = "If this tool ends the run, mark the call as Unanswered."
	Together         = "only Calls and CallsInOrder take Together"
	AnswerCheck      = "Give the scenario an Answer check"
	MaxSteps         = "raise WithMaxSteps if the task needs more"
	MaxTokens        = "; raise WithMaxTokens"
	VolatileUUIDs    = "If the UUID changes on every run: recorder.WithVolatileUUIDs()"
	VolatileTimes    = "If the date or time changes on every run: recorder.WithVolatileTimestamps()"
	StandIn          = "If this run has a stand-in for the secret that was removed: recorder.WithSecrets(standIn)"
	SecretInResponse = "record again with recorder.WithSecrets(value)"
	ErrorsRecorded   = "If the error is what the test is about: recorder.WithErrorsRecorded()"
	PassThrough      = "; see recorder.WithPassThrough"
	ReachTheModel    = "Give the agent's SDK the Client() or URL() of this mock or recorder."
	ReachTheRecorder = "Give the agent the recorder's Client() or URL()."
	ThroughRecorder  = "came through the recorder's Client() or URL()"
	RecordByClient   = ", or record through the recorder's Client()"
	StateInEnv       = "keep state in the Env, not between runs"
	DropKnown        = "if it is mended, remove the option"
)

var inFile = []string{
	Optional, `if the agent may skip it, add "optional: true"`,
	WrongOnPurpose, `To send it anyway, add "wrong_on_purpose: true" to the rule.`,
	MaxRequests, `If it needs more, raise "max_requests".`,
	ErrorRule, `the tool failed after a fault; add a rule whose trigger is "error"`,
	ErrorResults, `or add "errors_match" to "expect"`,
	TimesInSequence, `so it cannot have "times" as well`,
	UsageTotals, `the cached tokens in "input_tokens", and the reasoning tokens in "output_tokens"`,
	ErrorConvention, `add "errors_match" or "errors_are_json: true" to "expect".`,
	Unanswered, `If this tool ends the run, add "unanswered: true" to the call.`,
	Together, `only "calls" and "calls_in_order" take "together"`,
	AnswerCheck, `Add an "answer" check to "expect"`,
	MaxSteps, `raise "max_steps" if the task needs more`,
	MaxTokens, "",
	VolatileUUIDs, `If the UUID changes on every run, add "volatile: {uuids: true}" to the scenario file`,
	VolatileTimes, `If the date or time changes on every run, add "volatile: {timestamps: true}" to the scenario file`,
	StandIn, `If this run has a stand-in for the secret that was removed, match both with "volatile: {patterns: [...]}" in the scenario file`,
	SecretInResponse, "record again with understudy record --secret-pattern",
	ErrorsRecorded, `If the error is what the test is about, add "expect_error: true"`,
	PassThrough, "",
}

const useVariables = "The agent must take its base URL from its SDK's variable, such as OPENAI_BASE_URL, or from UNDERSTUDY_URL."

var inCommand = []string{
	ErrorsRecorded, "If the error is what the test is about: --keep-errors",
	ReachTheModel, useVariables,
	ReachTheRecorder, useVariables,
	ThroughRecorder, "came through the proxy",
	RecordByClient, "",
	StateInEnv, "keep state in UNDERSTUDY_STATE, not between runs",
	DropKnown, "if it is mended, remove that --known",
}

var (
	forFile    = strings.NewReplacer(inFile...)
	forCommand = strings.NewReplacer(inCommand...)

	triggerKeys = map[string]string{"User": "user", "UserMatching": "user_matches", "Result": "result", "Error": "error", "Any": "any"}
	ruleName    = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(rule \d+), On(User|UserMatching|Result|Error|Any)\(("(?:[^"\\]|\\.)*")?\) at `)
	})
)

// ForFile rewords a message in a scenario file's keys.
func ForFile(message string) string {
	return ruleName().ReplaceAllStringFunc(forFile.Replace(message), func(name string) string {
		parts := ruleName().FindStringSubmatch(name)
		if parts[3] == "" {
			parts[3] = "true"
		}
		return parts[1] + " {" + triggerKeys[parts[2]] + ": " + parts[3] + "} at "
	})
}

// ForCommand rewords a message in the command's flags and variables, or else
// in a scenario file's keys.
func ForCommand(message string) string { return ForFile(forCommand.Replace(message)) }

// FileError returns err, which may be nil, with its text reworded by [ForFile].
func FileError(err error) error {
	if err == nil {
		return nil
	}
	return fileError{err}
}

type fileError struct{ error }

func (e fileError) Error() string { return ForFile(e.error.Error()) }
func (e fileError) Unwrap() error { return e.error }
