package openaichat

import (
	"fmt"

	"github.com/tidwall/gjson"

	"github.com/understudy/understudy/internal/wire"
	"github.com/understudy/understudy/internal/wire/openai"
)

// Places are numbers until a rule is broken, since most requests break none.
type (
	messagePlace int
	callPlace    struct {
		message messagePlace
		call    int
	}
)

func (p messagePlace) field(name string) string { return fmt.Sprintf("messages[%d].%s", p, name) }

// param is the spelling in OpenAI's older errors.
func (p messagePlace) param(name string) string { return fmt.Sprintf("messages.[%d].%s", p, name) }

func (p callPlace) field(name string) string {
	return p.message.field(fmt.Sprintf("tool_calls[%d].%s", p.call, name))
}

func inMessages(r *request, check func(*message, messagePlace) *wire.Breach) *wire.Breach {
	for i, m := range r.messages {
		if breach := check(m, messagePlace(i)); breach != nil {
			return breach
		}
	}
	return nil
}

func inCalls(r *request, check func(*pastCall, callPlace) *wire.Breach) *wire.Breach {
	return inMessages(r, func(m *message, at messagePlace) *wire.Breach {
		for j := range m.calls {
			if breach := check(&m.calls[j], callPlace{at, j}); breach != nil {
				return breach
			}
		}
		return nil
	})
}

func emptyToolCalls(r *request) *wire.Breach {
	return inMessages(r, func(m *message, at messagePlace) *wire.Breach {
		if !m.emptyCalls {
			return nil
		}
		return emptyArray(at.field("tool_calls"))
	})
}

func nullContent(r *request) *wire.Breach {
	return inMessages(r, func(m *message, at messagePlace) *wire.Breach {
		if !m.lacksContent {
			return nil
		}
		return openai.Refuse(at.field("content"), at.param("content"), "", "Invalid value for 'content': expected a string, got null.")
	})
}

func argumentsNotString(r *request) *wire.Breach {
	return inCalls(r, func(call *pastCall, at callPlace) *wire.Breach {
		switch {
		case call.custom || call.arguments.Type == gjson.String:
			return nil
		case !call.arguments.Exists():
			return openai.Missing(at.field("function.arguments"))
		}
		return openai.WrongType(at.field("function.arguments"), "a string", call.arguments)
	})
}

func callIDTooLong(r *request) *wire.Breach {
	return inCalls(r, func(call *pastCall, at callPlace) *wire.Breach {
		if !openai.CallIDTooLong(call.id) {
			return nil
		}
		return openai.TooLong(at.field("id"), call.id, openai.MaxCallID)
	})
}
