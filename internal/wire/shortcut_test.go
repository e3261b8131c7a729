package wire

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/understudy/understudy/llm"
)

func TestShortcutSkipsOnlyFramesThatItCanVouchFor(t *testing.T) {
	builder, decoded := NewBuilder(nil), false
	s := shortcut{builder: builder, decode: func(frame Frame) *llm.Error {
		decoded = true
		event, failure := frame.JSON()
		if failure == nil && frame.Name == "" {
			Last[llm.Text](builder).Append(event.Get("text").Str)
		}
		return failure
	}}
	want := ""
	for _, step := range []struct {
		frame         Frame
		adds          string
		skipped, fail bool
	}{
		{frame: Frame{Data: `{"role":"x","text":"a","p":"1"}`}, adds: "a"},
		{frame: Frame{Data: `{"role":"x","text":"x","p":"1"}`}, adds: "x"}, // either string could be the piece
		{frame: Frame{Data: `{"role":"y","text":"x","p":"1"}`}, adds: "x"},
		{frame: Frame{Data: `{"role":"y","text":"\"\u00e9","p":"22"}`}, adds: `"é`, skipped: true},
		{frame: Frame{Data: `{"role":"y","text":"y","p":""}`}, adds: "y", skipped: true},
		{frame: Frame{Data: `{"role":"y","text":"b","p":""}`, Name: "ping"}},
		{frame: Frame{Data: `{"role":"y","text":"\u0079","p":""}`}, adds: "y"}, // only the role is spelt like the piece
		{frame: Frame{Data: `{"role":"z","text":"\u0079","p":""}`}, adds: "y"},
		{frame: Frame{Data: `{"role":"z","text":"c","p":""}`}, adds: "c"},
		{frame: Frame{Data: `{"role":"z","text":"\c","p":""}`}, fail: true},
	} {
		decoded, want = false, want+step.adds
		assert.Equal(t, step.fail, s.read(step.frame) != nil, step.frame.Data)
		assert.Equal(t, step.skipped, !decoded, step.frame.Data)
		assert.Equal(t, want, builder.Response().Message.Text(), step.frame.Data)
	}
}
