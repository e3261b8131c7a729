// Package amazon holds what every API of the Bedrock runtime shares: its paths,
// its request ids and its errors.
package amazon

import (
	"strings"

	"github.com/understudy/understudy/internal/wire"
)

// Operation splits a path that ends in /model/{model}/{operation}. Both are
// empty for any other path. The model may be an ARN, with slashes of its own.
func Operation(r *wire.Request) (model, operation string) {
	_, rest, _ := strings.Cut(r.URL.Path, "/model/")
	slash := strings.LastIndexByte(rest, '/')
	if slash <= 0 {
		return "", ""
	}
	return rest[:slash], rest[slash+1:]
}

// NewReply is [wire.NewReply] with a request id.
func NewReply(status int, style wire.Style, framing wire.Framing, frames ...wire.Frame) wire.Reply {
	reply := wire.NewReply(status, framing, frames...)
	id := style.ID("", 0, 30, wire.Hex)
	reply.Header.Set("X-Amzn-Requestid", id[:8]+"-"+id[8:12]+"-4"+id[12:15]+"-a"+id[15:18]+"-"+id[18:])
	return reply
}
