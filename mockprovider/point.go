package mockprovider

import (
	"fmt"
	"slices"

	"github.com/understudy/understudy/internal/display"
	"github.com/understudy/understudy/internal/pieces"
	"github.com/understudy/understudy/internal/playback"
	"github.com/understudy/understudy/internal/wire"
	"github.com/understudy/understudy/llm"
)

// A Point is a reply that is about to be sent, and so a place for a fault; see
// [WithFaults]. Its methods may only be called until that function returns.
type Point struct {
	Number  int // among the model calls that the script has answered, from 1
	Request llm.Request
	Reply   llm.Response

	call   *call
	pacing Pacing
}

// Faults returns everything that can go wrong at this point: each fault that
// fits the reply, and in a stream a cut, a reset, a stall, a damaged event and
// an overload at every event.
func (p Point) Faults() []Fault {
	var faults []Fault
	events := 0
	if reply := p.encode(p.Reply); reply.Framing != wire.Whole {
		events = reply.Len()
	}
	for _, fault := range Faults() {
		placedAnyway := events > 0 && (fault.effect == cuts || fault.effect == garbles)
		if !placedAnyway && p.Fits(fault) {
			faults = append(faults, fault)
		}
	}
	if events == 0 {
		return append(faults, Reset().After(0), Stall().After(0))
	}
	for _, fault := range []Fault{Cut(), Reset(), Stall(), MalformedBody(), Overload()} {
		for sent := range events {
			faults = append(faults, fault.After(sent))
		}
	}
	return faults
}

// Fits reports whether the fault can strike here in a way that an agent could
// notice. A dialect that carries arguments as an object may have no way to
// show that they were malformed, for one.
func (p Point) Fits(fault Fault) bool {
	out, err := p.strike(fault)
	if err != nil || fault.effect != spoils {
		return err == nil
	}
	seen, failure := p.read(out)
	if failure != nil || !finished(seen.Stop) {
		return true
	}
	if len(seen.Message.Parts) == 0 {
		return len(p.Reply.Message.Parts) > 0
	}
	return slices.ContainsFunc(seen.Message.ToolCalls(), func(call llm.ToolCall) bool {
		_, offered := p.Request.Tool(call.Name)
		return !offered || !call.Arguments.Valid()
	})
}

// read returns what a client makes of out.
func (p Point) read(out outcome) (llm.Response, *llm.Error) {
	dialect, body := p.call.dialect, new(out.body.Reader())
	return wire.ReadResponse(dialect, wire.Received{Status: out.status, Header: out.header, Body: body, Asked: dialect.Framing(p.call.wire)}, nil)
}

// strike returns what the fault sends in place of the reply.
func (p Point) strike(fault Fault) (outcome, error) {
	if err := fault.validate(); err != nil {
		return outcome{}, err
	}
	dialect, request := p.call.dialect, p.call.wire
	refusal := llm.Error{Kind: fault.kind, RetryAfter: fault.wait}
	switch {
	case fault.effect == spoils:
		spoiled, err := fault.spoil(p.Reply)
		if err != nil {
			return outcome{}, fmt.Errorf("the fault %s cannot fire: %w", fault, err)
		}
		return whole(p.encode(spoiled)), nil
	case fault.effect == refuses && (!fault.inStream || dialect.Framing(request) == wire.Whole):
		return whole(dialect.EncodeError(request, refusal)), nil
	case !fault.inStream && (fault.effect == resets || fault.effect == stalls):
		return outcome{}.brokenBy(fault), nil
	}
	reply := p.encode(p.Reply)
	frames := reply.Frames()
	sent := len(frames) / 2
	if fault.inStream {
		sent = fault.events
	}
	switch {
	case reply.Framing == wire.Whole:
		frames[0].Data = firstHalf(frames[0].Data)
	case sent >= len(frames):
		return outcome{}, fmt.Errorf("the fault %s cannot fire: the stream has only %s", fault, display.Count(len(frames), "event"))
	case fault.effect == garbles:
		frames[sent].Data = firstHalf(frames[sent].Data)
	case fault.effect == refuses:
		frames = append(frames[:sent:sent], dialect.EncodeStreamError(request, refusal, frames[:sent])...)
	default:
		frames = frames[:sent]
	}
	finished := fault.effect == garbles || fault.effect == refuses
	return sending(reply, pieces.Of(reply.Framing.Encode(frames, finished)...)).brokenBy(fault), nil
}

func (o outcome) brokenBy(fault Fault) outcome {
	if fault.effect == resets || fault.effect == stalls {
		o.err, o.stalls = playback.ErrReset, fault.effect == stalls
	}
	return o
}
