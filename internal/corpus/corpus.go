// Package corpus gives tests the real provider traffic and the contract cases,
// which live in a folder named shared beside the checkout. A test that asks
// for them is skipped when the folder is absent.
package corpus

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/understudy/understudy/llm"
)

// Path returns a path inside the shared folder, or skips the test.
func Path(t testing.TB, elem ...string) string {
	t.Helper()
	dir, err := os.Getwd()
	if err != nil {
		t.Fatal(err)
	}
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "internal", "corpus")); err == nil {
			break
		}
	}
	path := filepath.Join(append([]string{dir, "..", "shared"}, elem...)...)
	if _, err := os.Stat(path); err != nil {
		t.Skipf("skipped: this test reads outside data, and ../shared/%s is absent", filepath.Join(elem...))
	}
	return path
}

// A Conversation is one recorded cassette.
type Conversation struct {
	Name      string // such as "anthropic/sdk-tool-runner"
	Exchanges []Exchange
}

// An Exchange is a request, its response and the answer key.
type Exchange struct {
	Dialect  llm.Dialect
	Request  Message
	Response Message
	Want     *Want
	Quirk    string
	Notes    []string
}

// A Message is a request or a response.
type Message struct {
	Method, URL string
	Status      int
	Headers     Headers
	Text        string `json:"body"`
	Binary      []byte `json:"body_base64"`
}

// Body returns the body's bytes.
func (m Message) Body() []byte { return append([]byte(m.Text), m.Binary...) }

// Want is what the provider's own SDK read from a response.
type Want struct {
	Text         string
	ToolCalls    []Call `json:"tool_calls"`
	InputTokens  *int   `json:"input_tokens"`
	OutputTokens *int   `json:"output_tokens"`
	ErrorStatus  int    `json:"error_status"`
}

// A Call is a tool call in an answer key.
type Call struct {
	Name      string
	Arguments llm.JSON
}

// Conversations returns every recorded conversation.
func Conversations(t testing.TB) []Conversation {
	t.Helper()
	files, err := filepath.Glob(filepath.Join(Path(t, "traffic", "conversations"), "*", "*.json"))
	if err != nil || len(files) == 0 {
		t.Fatalf("no conversations found: %v", err)
	}
	all := make([]Conversation, len(files))
	for i, file := range files {
		all[i] = Load(t, filepath.Base(filepath.Dir(file))+"/"+filepath.Base(file[:len(file)-len(".json")]))
	}
	return all
}

// Load returns the conversation with that name.
func Load(t testing.TB, name string) Conversation {
	t.Helper()
	conversation := Conversation{Name: name}
	read(t, Path(t, "traffic", "conversations", name+".json"), &conversation)
	return conversation
}

// A Case is one provider rule, with a request that breaks it and one that does not.
type Case struct {
	ID           string
	Dialect      llm.Dialect
	Method, Path string
	Headers      Headers
	Bad, Good    llm.JSON
	Status       int
	Error        llm.JSON
	ErrorHeaders Headers `json:"error_headers"`
}

// Cases returns the contract cases.
func Cases(t testing.TB) []Case {
	t.Helper()
	var cases []Case
	read(t, Path(t, "contract", "cases.json"), &cases)
	return cases
}

func read[T any](t testing.TB, path string, into *T) {
	t.Helper()
	data, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(data, into)
	}
	if err != nil {
		t.Fatalf("%s: %v", path, err)
	}
}
