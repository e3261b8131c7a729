package jsonx_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/tidwall/gjson"

	"github.com/understudy/understudy/internal/jsonx"
)

var template = jsonx.Template{Text: `{"n":12,"text":"ab"}`, Holes: []jsonx.Span{{Start: 5, End: 7}, {Start: 15, End: 19}}}

var fits = map[string]bool{
	template.Text: true, `{"n":0,"text":""}`: true, `{"n":123,"text":"a\"\\"}`: true, `{"n":1,"text":"ab\u00e9"}`: true,
	`{"n":01,"text":"ab"}`: false, `{"n":1.5,"text":"ab"}`: false, `{"n":"1","text":"ab"}`: false, `{"n":1,"text":2}`: false,
	`{"n":1,"text":"\x"}`: false, "{\"n\":1,\"text\":\"\n\"}": false, `{"n":1,"text":"a","more":"b"}`: false,
	`{"m":1,"text":"ab"}`: false, `{"n":1,"text":"ab\`: false, `{"n":`: false, template.Text + " ": false, "": false,
}

func TestTemplateFitsOnlyOtherValuesInItsHoles(t *testing.T) {
	for text, want := range fits {
		_, got := template.Fit(text, nil)
		assert.Equal(t, want, got, text)
	}
}

func FuzzTemplate(f *testing.F) {
	for text := range fits {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if found, ok := template.Fit(text, nil); ok {
			assert.True(t, jsonx.Valid(text))
			assert.Equal(t, gjson.Get(text, "n").Raw, text[found[0].Start:found[0].End])
			assert.Equal(t, gjson.Get(text, "text").Raw, text[found[1].Start:found[1].End])
		}
	})
}
