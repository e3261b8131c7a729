// Package support is the agent under test: a support desk that looks up a
// customer's orders, written once for each official SDK.
//
// It is production code, and imports nothing of understudy.
package support

import (
	"context"
	"errors"
	"fmt"
)

const maxSteps = 8

// An Option changes how a question is answered.
type Option func(*desk)

// Streamed asks for replies as streams.
func Streamed() Option { return func(d *desk) { d.stream = true } }

// WithCustomerID sets the id of the shop's one customer. The default is C-1007.
func WithCustomerID(id string) Option { return func(d *desk) { d.customerID = id } }

// WithAudit calls audit before each tool runs.
func WithAudit(audit func(tool string, arguments any)) Option {
	return func(d *desk) { d.audit = audit }
}

type desk struct {
	stream     bool
	customerID string
	audit      func(tool string, arguments any)
}

func newDesk(opts []Option) desk {
	d := desk{customerID: "C-1007", audit: func(string, any) {}}
	for _, opt := range opts {
		opt(&d)
	}
	return d
}

// A reply is one message of the model, whatever the SDK.
type reply struct {
	text  string
	calls []call
	stop  string // the provider's stop reason
	whole bool   // stop says that the model ended of its own accord
}

// A step sends the results of the last reply's calls, and returns the next reply.
type step func(results []result) (reply, error)

func (d desk) converse(ctx context.Context, next step) (string, error) {
	var results []result
	for range maxSteps {
		reply, err := next(results)
		switch {
		case err != nil:
			return "", errors.Join(err, ctx.Err())
		case !reply.whole:
			// The SDKs report success for a stream that was cut off. It has no stop reason.
			return "", fmt.Errorf("the reply is incomplete: its stop reason is %q", reply.stop)
		case len(reply.calls) == 0 && reply.text == "":
			return "", errors.New("the reply is empty")
		case len(reply.calls) == 0:
			return reply.text, nil
		}
		results = nil
		for _, call := range reply.calls {
			results = append(results, d.run(call))
		}
	}
	return "", fmt.Errorf("no answer after %d steps", maxSteps)
}
