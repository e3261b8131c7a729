package wire

import "github.com/understudy/understudy/llm"

// A Rule is one thing that a provider refuses.
type Rule struct {
	ID    string // such as "anthropic/tool-use-without-result"
	Says  string // the rule, in one sentence
	Fix   string // what the agent should do instead, in one sentence
	Check func(*Request) *Breach
}

// A Breach is the first place where a request breaks a rule.
type Breach struct {
	Place string    // such as "messages[2].content[0]"
	Error llm.Error // what the provider answers
}

// Refuse returns a breach that the provider answers as an invalid request.
func Refuse(place, message string) *Breach {
	return &Breach{place, llm.Error{Kind: llm.KindInvalidRequest, Message: message}}
}

// On makes a rule's check out of one that takes the dialect's own reading of
// the request.
func On[T any](parse func(*Request) *T, check func(*T) *Breach) func(*Request) *Breach {
	return func(r *Request) *Breach { return check(Parsed(r, parse)) }
}

// RuleMaker returns a function that makes a dialect's rules, by way of [On].
func RuleMaker[T any](d llm.Dialect, parse func(*Request) *T) func(name string, check func(*T) *Breach, says, fix string) Rule {
	return func(name string, check func(*T) *Breach, says, fix string) Rule {
		return Rule{ID: string(d) + "/" + name, Says: says, Fix: fix, Check: On(parse, check)}
	}
}
