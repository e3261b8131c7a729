package yamldoc

import (
	"bytes"
	"errors"
	"io"

	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v4"
)

// ParseJSON is [ParseYAML] for JSON, some of which the YAML parser refuses:
// surrogate pairs, long keys, and characters such as DEL. Duplicate keys are
// errors, and strings get the style in which they are best written as YAML.
func ParseJSON(data []byte, maxDepth int) (*yaml.Node, error) {
	if len(bytes.TrimSpace(data)) == 0 {
		return nil, nil
	}
	p := jsonParser{data: data, line: 1, maxDepth: maxDepth, decoder: jsontext.NewDecoder(bytes.NewBuffer(data))}
	root, err := p.value()
	if fault, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		line := LineAt(data, int(fault.ByteOffset))
		if errors.Is(err, jsontext.ErrDuplicateName) {
			return nil, ErrorAt(line, "duplicate key %q", fault.JSONPointer.LastToken())
		}
		return nil, ErrorAt(line, "invalid JSON: %v", fault.Err)
	} else if err != nil {
		return nil, err
	}
	if _, err := p.decoder.ReadToken(); !errors.Is(err, io.EOF) {
		return nil, ErrorAt(p.line, "invalid JSON: more text follows the value that ends here")
	}
	return root, nil
}

type jsonParser struct {
	data           []byte
	decoder        *jsontext.Decoder
	line, counted  int // the line at the offset counted
	maxDepth, open int
}

func (p *jsonParser) token() (jsontext.Token, error) {
	token, err := p.decoder.ReadToken()
	end := int(p.decoder.InputOffset())
	p.line, p.counted = p.line+bytes.Count(p.data[p.counted:end], []byte("\n")), end
	return token, err
}

func (p *jsonParser) value() (*yaml.Node, error) {
	token, err := p.token()
	if err != nil {
		return nil, err
	}
	n := &yaml.Node{Kind: yaml.SequenceNode, Line: p.line}
	switch token.Kind() {
	case '"':
		n = NewText(token.String())
		n.Line = p.line
		return n, nil
	case '{':
		n.Kind = yaml.MappingNode
	case '[':
	default:
		n.Kind, n.Value = yaml.ScalarNode, token.String()
		return n, nil
	}
	if p.open++; p.open > p.maxDepth {
		return nil, ErrorAt(p.line, "the JSON is nested more than %d deep", p.maxDepth)
	}
	for p.decoder.PeekKind() != '}' && p.decoder.PeekKind() != ']' {
		child, err := p.value()
		if err != nil {
			return nil, err
		}
		n.Content = append(n.Content, child)
	}
	p.open--
	_, err = p.token()
	return n, err
}
