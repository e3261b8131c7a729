package loop

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"unicode/utf8"

	"github.com/understudy/understudy/llm"
)

const dumpVersion = 1

// A dump reads its messages in a second pass, once the version is known.
type dump[M any] struct {
	Version  int `json:"version"`
	Messages []M `json:"messages"`
}

// Dump returns the history as versioned JSON, which later releases will still
// read. It holds neither the system prompt nor the tools.
func (a *Agent) Dump() ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(dump[llm.Message]{dumpVersion, append([]llm.Message{}, a.messages()...)}); err != nil {
		return nil, fmt.Errorf("loop: dump: %w", err)
	}
	return out.Bytes(), nil
}

// Restore replaces the history with one from [Agent.Dump], which may have run
// on another provider. With an error, the history is unchanged.
func (a *Agent) Restore(data []byte) error {
	messages, err := readDump(data)
	if err != nil {
		return fmt.Errorf("loop: restore: %w", err)
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.running {
		return fmt.Errorf("loop: restore: %w", ErrBusy)
	}
	a.history = messages
	return nil
}

func readDump(data []byte) ([]llm.Message, error) {
	if !utf8.Valid(data) {
		return nil, errors.New("the dump is not UTF-8; save it in that encoding")
	}
	data = bytes.TrimPrefix(data, []byte("\uFEFF"))
	var stored dump[json.RawMessage]
	err := json.Unmarshal(data, &stored)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return nil, fmt.Errorf("line %d: %w", 1+bytes.Count(data[:syntax.Offset], []byte("\n")), err)
	}
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && mismatch.Field == "version" {
		return nil, fmt.Errorf(`"version" must be an integer such as 1, not a JSON %s`, mismatch.Value)
	}
	switch {
	case stored.Version > dumpVersion:
		return nil, fmt.Errorf("the dump has version %d, and this release reads up to %d; upgrade understudy", stored.Version, dumpVersion)
	case err != nil || stored.Version < 1 || stored.Messages == nil:
		return nil, errors.New(`not a history dump: want {"version": 1, "messages": [...]}`)
	}
	messages := make([]llm.Message, len(stored.Messages))
	for i, text := range stored.Messages {
		if err := json.Unmarshal(text, &messages[i]); err != nil {
			return nil, fmt.Errorf("messages[%d]: %w", i, err)
		}
		if len(messages[i].Parts) == 0 {
			return nil, fmt.Errorf(`messages[%d] has no "parts"`, i)
		}
	}
	return messages, checkHistory(messages)
}
