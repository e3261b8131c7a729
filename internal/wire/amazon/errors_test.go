package amazon_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/understudy/understudy/internal/wire"
	"github.com/understudy/understudy/internal/wire/amazon"
	"github.com/understudy/understudy/llm"
)

func TestDecodeError(t *testing.T) {
	for _, c := range []struct {
		status     int
		name, body string
		want       llm.ErrorKind
	}{
		{400, "ValidationException:http://example.com/", `{"message":"The model returned the following errors: prompt is too long"}`, llm.KindContextOverflow},
		{400, "", `{"message":"The provided model identifier is invalid."}`, llm.KindNotFound},
		{400, "", `{"__type":"com.amazon#ThrottlingException","Message":"Slow down."}`, llm.KindRateLimit},
		{429, "ThrottlingException", `{"message":"Too many tokens per day, please wait."}`, llm.KindQuota},
		{429, "ModelNotReadyException", `{}`, llm.KindOverloaded},
		{424, "ModelErrorException", `{}`, llm.KindServer},
		{502, "", `<html>`, llm.KindServer},
	} {
		assert.Equal(t, c.want, amazon.DecodeError(c.status, http.Header{"X-Amzn-Errortype": {c.name}}, c.body).Kind, c)
	}
}

func TestDecodeException(t *testing.T) {
	for name, want := range map[string]llm.ErrorKind{
		"validationException": llm.KindInvalidRequest, "serviceUnavailableException": llm.KindOverloaded, "unheardOf": llm.KindServer, "": llm.KindServer,
	} {
		assert.Equal(t, want, amazon.DecodeException(wire.Frame{Name: name, Exception: true}).Kind, name)
	}
}

func TestAGivenStatusChoosesTheException(t *testing.T) {
	reply := amazon.EncodeError(&wire.Request{}, llm.Error{Kind: llm.KindServer, Status: http.StatusRequestTimeout})
	assert.Equal(t, "ModelTimeoutException", reply.Header.Get("X-Amzn-Errortype"))
}
