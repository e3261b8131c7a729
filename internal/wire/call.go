package wire

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"strings"

	"github.com/understudy/understudy/llm"
)

// A Caller is an [llm.Provider] that speaks a dialect over HTTP.
type Caller struct {
	Dialect Dialect
	Vendor  Vendor // its BaseURL is where requests go
	Model   string // for requests that name none
	Key     string
	Client  *http.Client
}

// Generate makes one model call.
func (c Caller) Generate(ctx context.Context, req llm.Request, emit func(llm.Event)) (llm.Response, error) {
	if req.Model == "" {
		req.Model = c.Model
	}
	out, err := c.Dialect.EncodeRequest(req, emit != nil, c.Vendor, c.Key)
	if err != nil {
		return llm.Response{}, &llm.Error{Kind: llm.KindInvalidRequest, Message: err.Error(), Cause: err}
	}
	httpReq, err := http.NewRequestWithContext(ctx, http.MethodPost, strings.TrimSuffix(c.Vendor.BaseURL, "/")+out.Path, strings.NewReader(out.Body))
	if err != nil {
		return llm.Response{}, &llm.Error{Kind: llm.KindInvalidRequest, Message: err.Error(), Cause: err}
	}
	if out.Header != nil {
		httpReq.Header = out.Header
	}
	httpReq.Header.Set("Content-Type", "application/json")
	httpResp, err := c.Client.Do(httpReq)
	if err != nil {
		if wrapped, ok := errors.AsType[*url.Error](err); ok {
			err = wrapped.Err // the URL may hold a credential
		}
		return llm.Response{}, Broken(err)
	}
	defer func() { _ = httpResp.Body.Close() }()
	received := Received{Status: httpResp.StatusCode, Header: httpResp.Header, Body: httpResp.Body, Asked: out.Framing}
	resp, failure := ReadResponse(c.Dialect, received, emit)
	if failure != nil {
		return resp, failure
	}
	return resp, nil
}
