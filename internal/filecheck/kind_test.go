package filecheck

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

var kinds = map[string]Kind{
	"":                                        Unrelated,
	"script: [make]":                          Unrelated,
	"prompt: Hi\ntools: []":                   Unrelated,
	`{"a": {"prompt": 1, "script": 2}}`:       Unrelated,
	"prompt: Hi\r\n'script' : [":              Scenario,
	`{"prompt": "Hi", "script": [`:            Scenario,
	"  prompt: Hi\n  script: []":              Scenario,
	"script:\n- say: Hi":                      Scenario,
	"<<<<<<< HEAD\nunderstudy cassette v1\n":  Cassette,
	"httprr trace v1\n":                       Foreign,
	"---\nhttp_interactions:\n":               Foreign,
	`{"version": 1, "interactions": [{"a": 1`: Foreign,
	// Pact's contracts
	`{"consumer": {}, "provider": {}, "interactions": []}`: Unrelated,
}

func TestKinds(t *testing.T) {
	for text, want := range kinds {
		assert.Equal(t, want, kindOf("file", text), text)
	}
}

func FuzzKind(f *testing.F) {
	for text := range kinds {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		assert.Equal(t, Cassette, kindOf("file", "understudy cassette v1\n"+text))
		kindOf("file", text)
	})
}
