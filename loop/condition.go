package loop

import (
	"fmt"
	"slices"
)

// A Condition looks at the run so far, after each step that gave no final
// answer. To end the run it returns an error that says why.
type Condition func(Report) error

// Called holds once the tool has run without an error.
func Called(tool string) Condition {
	return func(r Report) error {
		if slices.ContainsFunc(r.lastCalls(), func(c Call) bool { return c.Name == tool && c.Err == nil }) {
			return fmt.Errorf("%s was called", tool)
		}
		return nil
	}
}

// Repeated holds once the model has made the same call, with the same
// arguments, in n steps in a row.
func Repeated(n int) Condition {
	return func(r Report) error {
		if len(r.Steps) < n {
			return nil
		}
		for _, call := range r.lastCalls() {
			arguments := call.Arguments.Canonical()
			same := func(c Call) bool { return c.Name == call.Name && c.Arguments.Canonical() == arguments }
			lacksIt := func(s Step) bool { return !slices.ContainsFunc(s.Calls, same) }
			if !slices.ContainsFunc(r.Steps[len(r.Steps)-max(n, 1):], lacksIt) {
				return fmt.Errorf("%s was called with the same arguments in %d steps in a row", quote(call.Name), n)
			}
		}
		return nil
	}
}

// TokensUsed holds once the run has used n tokens, input and output together.
func TokensUsed(n int) Condition {
	return func(r Report) error {
		if used := r.Usage.Total(); used >= n {
			return fmt.Errorf("%d tokens were used, of a budget of %d", used, n)
		}
		return nil
	}
}

func (r Report) lastCalls() []Call {
	if len(r.Steps) == 0 {
		return nil
	}
	return r.Steps[len(r.Steps)-1].Calls
}
