package match_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/understudy/understudy/internal/match"
)

func FuzzTake(f *testing.F) {
	f.Add(`{"messages":[{"role":"tool","content":"{\"a\":[1e400,null]}"}]}`, `{"messages":[[],"x",{"content":[{}]}]}`, uint8(0))
	f.Add(`{"tools":[{"name":1},{}],"input":[{"role":"user","content":"a"}]}`, `{"tools":null,"input":[null]}`, uint8(9))
	f.Add("--b\r\nContent-Disposition: form-data; name=a\r\n\r\n1\r\n--b--", `a=%zz&b`, uint8(6))
	f.Add(uuids(`{"a":{"<1>":"2026-01-02"},"id":[1]}`), `{"a":true,"id":-0.0e-0}`, uint8(13))
	f.Fuzz(func(t *testing.T, recorded, sent string, choice uint8) {
		addresses := []string{chat, responses, anthropic, gemini, bedrock, ollama, other}
		address, volatile := addresses[int(choice)%len(addresses)], match.Volatile{}
		if choice&8 != 0 {
			volatile = match.Volatile{UUIDs: true, Timestamps: true, Paths: []string{"id"}}
		}
		try := func(sent string) string {
			form := []string{"Content-Type", "multipart/form-data; boundary=b"}
			return verdict(matcher(volatile, request(address, recorded, form...)), request(address, sent, form...))
		}
		assert.NotEqual(t, "a repeat", try(sent), "a miss must show a difference")
		assert.Empty(t, try(recorded))
		var indented strings.Builder
		if encoder := json.NewEncoder(&indented); strings.HasPrefix(recorded, "{") {
			encoder.SetIndent("", " ")
			encoder.SetEscapeHTML(false)
			if encoder.Encode(json.RawMessage(recorded)) == nil {
				assert.Empty(t, try(indented.String()))
			}
		}
	})
}

func TestDeepNestingIsCompared(t *testing.T) {
	nested := func(leaf string) string {
		return `{"a":` + strings.Repeat("[", 9000) + leaf + strings.Repeat("]", 9000) + `}`
	}
	got := verdict(matcher(match.Volatile{}, request(chat, nested("1"))), request(chat, nested("2")))
	assert.Regexp(t, `^a\[0\].{1,400}: 1 → 2$`, got)
}
