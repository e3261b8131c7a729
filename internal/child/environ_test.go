package child

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/understudy/understudy/internal/wire/dialects"
)

func TestEnvironLeavesNoRealKey(t *testing.T) {
	const key, placeholder = "real-0123456789abcdef", dialects.PlaceholderKey
	got := variables(Environ(
		[]string{"OPENAI_API_KEY=" + key, "COPY=Bearer " + key, "OPENAI_ADMIN_KEY=admin", "GROQ_API_KEY=test", "MODE=test", "SEARCH_KEY=mine", "OPENAI_API_BASE=https://real.example"},
		[]string{"OPENAI_API_KEY=" + placeholder, "GROQ_API_KEY=" + placeholder, "OPENAI_BASE_URL=http://mock/v1"},
	))
	assert.Equal(t, map[string]string{
		"OPENAI_API_KEY": placeholder, "COPY": "Bearer " + placeholder, "OPENAI_ADMIN_KEY": placeholder, "GROQ_API_KEY": placeholder,
		"MODE": "test", "SEARCH_KEY": "mine", "OPENAI_BASE_URL": "http://mock/v1", "OPENAI_API_BASE": "http://mock/v1",
		"NO_PROXY": "127.0.0.1,localhost", "no_proxy": "127.0.0.1,localhost",
	}, got)
}

func TestEnvironKeepsKeysForARecording(t *testing.T) {
	inherited := []string{"OPENAI_API_KEY=real-0123456789abcdef", "OPENAI_ADMIN_KEY=admin"}
	assert.Subset(t, Environ(inherited, ProxyVariables(inherited, "http://proxy", "https://api.openai.com")), inherited)
}

func TestNoProxyKeepsWhatItHad(t *testing.T) {
	assert.Equal(t, "a,localhost,b,127.0.0.1", withLoopback("a, localhost", "b,a"))
	assert.Equal(t, "*", withLoopback("", "*"))
}

func TestAProviderGetsNoOtherProvidersTraffic(t *testing.T) {
	pointed := func(upstream string, inherited ...string) map[string]string {
		return variables(ProxyVariables(inherited, "http://proxy", upstream))
	}
	assert.Equal(t, map[string]string{urlVariable: "http://proxy", "ANTHROPIC_BASE_URL": "http://proxy"}, pointed("https://api.anthropic.com/v1"))
	assert.Equal(t, map[string]string{urlVariable: "http://proxy", "OPENAI_BASE_URL": "http://proxy/v1"}, pointed("https://api.openai.com"))
	assert.Contains(t, pointed("https://openrouter.ai/api/v1"), "OPENAI_BASE_URL")
	assert.Contains(t, pointed("https://api.anthropic.com", "OPENAI_BASE_URL=https://api.anthropic.com/v1"), "OPENAI_BASE_URL")
	for _, gateway := range []string{"https://gateway.example", "http://127.0.0.1:4000"} {
		assert.Subset(t, pointed(gateway), map[string]string{"OPENAI_BASE_URL": "http://proxy/v1", "ANTHROPIC_BASE_URL": "http://proxy"})
	}
}

func TestTheTailIsShortAndSafe(t *testing.T) {
	var end tail
	for range 1000 {
		_, _ = end.Write([]byte(strings.Repeat("é", 500)))
	}
	_, _ = end.Write([]byte("\r\n\x1b[2J sk-ant-api03-0123456789abcdefABCDEF0123456789abcdefABCDEF\n"))
	assert.LessOrEqual(t, len(end.data), 2*keptTail)
	assert.Regexp(t, `^…é+\n\\x1b\[2J REDACTED$`, end.String())
	assert.Less(t, len(end.String()), shownTail+10)
}
