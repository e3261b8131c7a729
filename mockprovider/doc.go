// Package mockprovider is a scripted stand-in for an LLM provider.
//
// A [Script] is a list of rules. Each has a trigger, which looks at the latest
// message of a request, and a reply. The mock keeps no conversation state, so
// one mock serves many conversations at once, in any of six dialects: it takes
// the dialect from each request's path, or else its body.
//
// A request passes through these steps, in order:
//
//  1. If the real provider would refuse it, it is refused in the same way.
//  2. The first rule whose trigger matches is chosen. The latest message is
//     everything after the last assistant message, system messages aside, and
//     tool results outrank text beside them.
//  3. References such as ${result.customer_id} in the reply are filled in.
//  4. If no real model could give that reply to this request, it is refused.
//  5. The reply is sent, or the rule's [Fault] in its place.
//
// Every refusal fails the test, even if the agent swallows the error. So does a
// rule that was never used, or a fault that never fired.
//
// # References
//
// In text and in string arguments, ${result} is the tool result that triggered
// the rule, ${args} the arguments of the call that produced it, and ${user} the
// user's latest text. Each may be followed by a gjson path, as in
// ${result.orders.0.id}. A string that is one whole reference keeps the value's
// JSON type. A missing path fails the test. What was filled in is never expanded
// again, and $${ stands for a literal ${.
package mockprovider
