package gemini_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestRules(t *testing.T) {
	asked := user(text)
	parameters := func(schema string) string { return declaring(`{"name":"look","parameters":` + schema + `}`) }
	jsonAndTools := with(`"tools":{"function_declarations":[{"name":"look"}]},"generation_config":{"response_mime_type":"application/json"}`)
	const first = "tools[0].function_declarations[0]"
	for name, c := range map[string]struct{ path, body, want string }{
		"no contents":      {flash2, `{}`, "required-fields contents"},
		"contents as text": {flash2, `{"contents":"Hi"}`, "required-fields contents"},
		"a bare entry":     {flash2, history(asked, `"Hi"`), "required-fields contents[1]"},
		"lone objects":     {flash2, `{"contents":{"parts":{"text":"Hi"}}}`, ""},
		"no parts":         {flash2, history(asked, `{"role":"model"}`, asked), "empty-parts contents[1].parts"},
		"empty text":       {flash2, history(asked, model(`{"text":""}`), asked, model(`{"thoughtSignature":"c2ln"}`), asked), ""},

		"nameless response": {flash2, history(asked, model(call, call), user(result, `{"function_response":{}}`)), "function-response-name-empty contents[2].parts[1].function_response.name"},
		"renamed response":  {flash2, history(asked, model(call), user(`{"functionResponse":{"name":"other"}}`, text)), ""},
		"opening call":      {flash2, history(model(text), model(call), user(result)), "call-without-user-turn contents[1]"},
		"opening text":      {flash2, history(model(text), asked), ""},
		"opening response":  {flash2, history(user(result)), "response-without-call contents[0]"},
		"late orphan":       {flash2, history(asked, model(call), user(result), model(text), user(result)), "response-without-call contents[4]"},
		"spread turns":      {flash2, history(asked, model(call), model(call), model(text), user(result), user(result)), ""},
		"cached question":   {flash2, `{"cachedContent":"cachedContents/c","contents":[` + model(call) + `,` + user(result) + `]}`, ""},
		"cached call":       {flash2, `{"cached_content":"cachedContents/c","contents":[` + user(result) + `]}`, ""},

		"unanswered":             {flash2, history(asked, model(call, call), user(result)), ""},
		"unanswered on Vertex":   {vertex, history(asked, model(call), user(result), model(call), asked), "response-count-mismatch contents[4]"},
		"one by one on Vertex":   {vertex, history(asked, model(call, call), user(result), user(result)), "response-count-mismatch contents[2]"},
		"too many on Vertex":     {"/v1beta1/publishers/google/models/m:generateContent", history(asked, model(call), user(result, result)), "response-count-mismatch contents[2]"},
		"all answered on Vertex": {vertex, history(asked, model(call, call), user(result, result), asked), ""},

		"second step unsigned": {flash3, history(asked, model(signedCall), user(result), model(text, call), user(result)), "missing-thought-signature contents[3].parts[1]"},
		"later model unsigned": {"/v1/models/gemini-4.1-pro:generateContent", history(asked, model(call), user(result)), "missing-thought-signature contents[1].parts[0]"},
		"parallel unsigned":    {flash3, history(asked, model(signedCall, call), model(call), user(result, result, result)), ""},
		"old turn unsigned":    {flash3, history(asked, model(call), user(result), model(text), asked), ""},
		"alias unsigned":       {"/v1/models/gemini-flash-latest:generateContent", history(asked, model(call), user(result)), ""},

		"nested keyword":      {flash2, parameters(`{"properties":{"a":{"items":{"anyOf":[{},{"const":1}]}}}}`), "unknown-schema-keyword " + first + ".parameters.properties[a].items.anyOf[1].const"},
		"keyword as a name":   {flash2, parameters(`{"properties":{"const":{"min_length":1,"default":{"const":1}}}}`), ""},
		"keyword on Vertex":   {vertex, parameters(`{"additionalProperties":false,"properties":{"a":{"type":"ARRAY"}}}`), ""},
		"full JSON Schema":    {flash2, declaring(`{"name":"a","parameters_json_schema":{"$ref":"#","type":"array"}}`), ""},
		"numeric array type":  {flash2, parameters(`{"type":5,"items":{"type":5}}`), "array-schema-without-items " + first + ".parameters.items.items"},
		"name with a digit":   {flash2, declaring(`{"name":"a"},{"name":"1a"}`), "function-name-pattern tools[0].function_declarations[1].name"},
		"no name":             {flash2, declaring(`{}`), "function-name-pattern " + first + ".name"},
		"long name":           {flash2, declaring(`{"name":"` + strings.Repeat("a", 129) + `"}`), "function-name-pattern " + first + ".name"},
		"longest name":        {flash2, declaring(`{"name":"_a.b:c-` + strings.Repeat("a", 121) + `"}`), ""},
		"twice across groups": {flash2, with(`"tools":[{"functionDeclarations":[{"name":"a"}]},{"functionDeclarations":[{"name":"a"}]}]`), "duplicate-function-names tools[1].function_declarations[0].name"},

		"JSON and tools":           {flash2, jsonAndTools, "tools-with-json-mime-type generationConfig.responseMimeType"},
		"JSON and tools on 3":      {flash3, jsonAndTools, ""},
		"JSON and tools on Vertex": {vertex, jsonAndTools, ""},
	} {
		t.Run(name, func(t *testing.T) {
			r, got := post(t, c.path, c.body), ""
			for _, rule := range dialect.Rules() {
				if breach := rule.Check(r); breach != nil && got == "" {
					got = strings.TrimPrefix(rule.ID, "gemini/") + " " + breach.Place
				}
			}
			assert.Equal(t, c.want, got)
		})
	}
}
