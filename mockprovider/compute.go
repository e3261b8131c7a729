package mockprovider

import (
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/understudy/understudy/internal/wire"
	"github.com/understudy/understudy/llm"
)

// computed runs a rule's function, and refuses what the mock would lose in sending.
func computed(compute func(llm.Request) (llm.Response, error), req llm.Request) (llm.Response, error) {
	resp, err := compute(req)
	if refusal, ok := errors.AsType[*llm.Error](err); ok {
		return resp, sendable(refusal)
	}
	if err != nil {
		return resp, err
	}
	resp.Message.Parts = slices.Clone(resp.Message.Parts)
	for i, part := range resp.Message.Parts {
		switch part := part.(type) {
		case llm.ToolCall:
			part.Arguments = wire.Arguments(string(part.Arguments))
			resp.Message.Parts[i] = part
		case llm.Text, llm.Thinking, llm.Refusal, llm.Opaque:
		default:
			return resp, fmt.Errorf("part %d of its computed reply is a %T, but the mock sends only llm.Text, llm.Thinking, llm.Refusal, llm.ToolCall and llm.Opaque", i+1, part)
		}
	}
	return resp, nil
}

// sendable returns e as a provider would answer it, or why none could.
func sendable(e *llm.Error) error {
	switch {
	case e == nil:
		return errors.New("its function returned a nil *llm.Error, which is not a nil error")
	case e.Kind == llm.KindTransport || e.Kind == llm.KindIncomplete || e.Kind == llm.KindMalformed:
		return fmt.Errorf("its function returned an error of kind %s, which no provider sends; use the fault Reset, Cut or MalformedBody", e.Kind)
	case e.Kind == "" && e.Status == 0:
		return errors.New("its function returned an *llm.Error with no kind and no status")
	case e.Status != 0 && (e.Status < http.StatusOK || e.Status > 599):
		return fmt.Errorf("its function returned an *llm.Error with the status %d, which is no HTTP status", e.Status)
	}
	return e
}
