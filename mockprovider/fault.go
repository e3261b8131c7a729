package mockprovider

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/understudy/understudy/internal/display"
	"github.com/understudy/understudy/llm"
)

// A Fault is something that goes wrong at a provider. The mock sends it in the
// form that the request's dialect has for it.
//
// After a fault, the mock still owes the reply. A repeated request gets it
// whole. A request that carries the text already sent gets the rest, and one
// that answers a spoiled call gets that call again.
type Fault struct {
	name     string
	effect   effect
	kind     llm.ErrorKind                            // of a refusal
	spoil    func(llm.Response) (llm.Response, error) // changes what the model says
	wait     time.Duration
	events   int
	inStream bool
}

type effect uint8

const (
	refuses effect = iota + 1
	resets
	stalls
	cuts
	garbles
	spoils
)

func refusal(kind llm.ErrorKind, name string) Fault {
	return Fault{name: name, effect: refuses, kind: kind}
}

// RateLimit is a 429 that asks the client to wait.
func RateLimit(wait time.Duration) Fault {
	return Fault{name: "rate_limit", effect: refuses, kind: llm.KindRateLimit, wait: wait}
}

// Quota says that the account's credit is spent.
func Quota() Fault { return refusal(llm.KindQuota, "quota") }

// ServerError is a 500.
func ServerError() Fault { return refusal(llm.KindServer, "server_error") }

// Overload is a 503, or Anthropic's 529.
func Overload() Fault { return refusal(llm.KindOverloaded, "overload") }

// BadKey rejects the credentials.
func BadKey() Fault { return refusal(llm.KindAuth, "bad_key") }

// ContextOverflow says that the request is too long for the model.
func ContextOverflow() Fault { return refusal(llm.KindContextOverflow, "context_overflow") }

// InvalidRequest is a 400 that no retry mends.
func InvalidRequest() Fault { return refusal(llm.KindInvalidRequest, "invalid_request") }

// Reset drops the connection.
func Reset() Fault { return Fault{name: "reset", effect: resets} }

// Stall sends nothing more, until the client gives up or the mock is closed.
func Stall() Fault { return Fault{name: "stall", effect: stalls} }

// Cut ends the stream cleanly but too early: half way, unless After says where.
func Cut() Fault { return Fault{name: "cut", effect: cuts} }

// MalformedBody sends a 200 whose body is not JSON. In a stream, one event is
// damaged: the middle one, unless After says which.
func MalformedBody() Fault { return Fault{name: "malformed_body", effect: garbles} }

// ContentFilter stops the reply half way through its text, for safety.
func ContentFilter() Fault { return Fault{name: "content_filter", effect: spoils, spoil: filterText} }

// TokenLimit stops the reply half way through its text, at the token limit.
func TokenLimit() Fault { return Fault{name: "token_limit", effect: spoils, spoil: limitText} }

// TokenLimitInArguments stops the reply inside its last call's arguments.
func TokenLimitInArguments() Fault {
	return Fault{name: "token_limit_in_arguments", effect: spoils, spoil: limitArguments}
}

// MalformedArguments gives the reply's last call arguments that are not JSON.
func MalformedArguments() Fault {
	return Fault{name: "malformed_arguments", effect: spoils, spoil: breakArguments}
}

// UnknownTool sends the reply's last call to a tool that does not exist.
func UnknownTool() Fault { return Fault{name: "unknown_tool", effect: spoils, spoil: renameCall} }

// EmptyReply ends the turn normally with no text and no calls.
func EmptyReply() Fault { return Fault{name: "empty_reply", effect: spoils, spoil: emptyReply} }

// After moves the fault inside a 200 stream, behind this many events. An error
// then arrives as an error event. For a request that does not stream, an error
// comes as usual and any other fault strikes half way through the body. Faults
// in what the model says, from ContentFilter to EmptyReply, cannot be moved.
func (f Fault) After(events int) Fault {
	f.events, f.inStream = events, true
	return f
}

// Name returns the fault's name in scenario files, such as "rate_limit".
func (f Fault) Name() string { return f.name }

// String returns the name with the fault's place, such as "cut_after_3".
func (f Fault) String() string {
	if f.inStream {
		return fmt.Sprintf("%s_after_%d", f.name, f.events)
	}
	return f.name
}

// Faults returns one of each fault. Its rate limit asks for a wait of one second.
func Faults() []Fault {
	return []Fault{
		RateLimit(time.Second), Quota(), ServerError(), Overload(), BadKey(), ContextOverflow(), InvalidRequest(),
		Reset(), Stall(), Cut(), MalformedBody(),
		ContentFilter(), TokenLimit(), TokenLimitInArguments(), MalformedArguments(), UnknownTool(), EmptyReply(),
	}
}

// FaultNamed returns the one of [Faults] with that name.
func FaultNamed(name string) (Fault, error) {
	var names []string
	for _, fault := range Faults() {
		if fault.name == name {
			return fault, nil
		}
		names = append(names, fault.name)
	}
	return Fault{}, fmt.Errorf("unknown fault %s (the faults are %s)%s", display.Quote(name), strings.Join(names, ", "), display.Suggest(name, names))
}

// needsReply reports whether the fault is made out of the rule's reply.
func (f Fault) needsReply() bool {
	return f.inStream || f.effect == cuts || f.effect == spoils && f.name != "empty_reply" && f.name != "content_filter"
}

func (f Fault) validate() error {
	switch {
	case f.effect == 0:
		return errors.New("a fault is empty; make it with a function such as Overload")
	case f.inStream && f.effect == spoils:
		return fmt.Errorf("the fault %s changes what the model says, so it cannot be placed after an event", f.name)
	case f.events < 0 || f.wait < 0:
		return fmt.Errorf("the fault %s has a negative place or wait", f.name)
	}
	return nil
}
