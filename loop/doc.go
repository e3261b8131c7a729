// Package loop is a tool-call loop that is fit to ship: it asks a model, runs
// the tools that the model calls, and repeats until the model answers.
//
// [Complete] runs one prompt. An [Agent] keeps its history across turns and can
// stream. Both take any [llm.Provider], so one program runs live, on a script
// or on a cassette.
//
// Whatever the model, the network or a tool does, these hold:
//
//   - The error is nil only for a whole, final answer. Every other end has its
//     own [Reason].
//   - The history can be sent again: each call in it has a result.
//   - A tool runs only on a whole call with valid arguments, and a retry never
//     runs it again.
//   - A stream that breaks is continued, and the caller sees each character once.
//
// Hooks, guardrails and the approver are called one at a time, on the goroutine
// that started the run. Only tools run concurrently.
package loop
