package child

import (
	"maps"
	"slices"
	"strings"

	"github.com/understudy/understudy/internal/wire/dialects"
)

// urlAliases are the frameworks' own names for the SDKs' base-URL variables.
var urlAliases = map[string][]string{
	"OPENAI_BASE_URL":    {"OPENAI_API_BASE"},
	"ANTHROPIC_BASE_URL": {"ANTHROPIC_API_URL", "ANTHROPIC_API_BASE"},
}

// otherKeys are providers' credentials that no SDK needs a placeholder in.
var otherKeys = []string{
	"OPENAI_ADMIN_KEY", "AZURE_API_KEY", "AZURE_OPENAI_AD_TOKEN", "GOOGLE_GENERATIVE_AI_API_KEY", "OLLAMA_API_KEY", "TOGETHER_AI_API_KEY",
}

// shortestKey keeps a dummy key such as "test" from being replaced in other variables.
const shortestKey = 16

// Environ returns the environment inherited with the NAME=value pairs in changes.
// A key that they replace is also replaced wherever else it appears, and no
// proxy is used for loopback.
func Environ(inherited, changes []string) []string {
	old, changed := variables(inherited), variables(changes)
	for name, aliases := range urlAliases {
		for _, alias := range aliases {
			if value, ok := changed[name]; ok {
				changed[alias] = value
			}
		}
	}
	if slices.Contains(slices.Collect(maps.Values(changed)), dialects.PlaceholderKey) {
		for _, name := range otherKeys {
			if old[name] != "" {
				changed[name] = dialects.PlaceholderKey
			}
		}
	}
	var keys []string
	for name := range changed {
		if (strings.Contains(name, "KEY") || strings.Contains(name, "TOKEN")) && len(old[name]) >= shortestKey {
			keys = append(keys, old[name], dialects.PlaceholderKey)
		}
	}
	changed["NO_PROXY"] = withLoopback(old["NO_PROXY"], old["no_proxy"])
	changed["no_proxy"] = changed["NO_PROXY"]

	var environ []string
	hide := strings.NewReplacer(keys...)
	for _, pair := range inherited {
		name, _, _ := strings.Cut(pair, "=")
		if _, replaced := changed[name]; !replaced {
			environ = append(environ, hide.Replace(pair))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(changed)) {
		environ = append(environ, name+"="+changed[name])
	}
	return environ
}

func variables(pairs []string) map[string]string {
	values := map[string]string{}
	for _, pair := range pairs {
		name, value, _ := strings.Cut(pair, "=")
		values[name] = value
	}
	return values
}

func withLoopback(lists ...string) string {
	var hosts []string
	for host := range strings.SplitSeq(strings.Join(append(lists, "127.0.0.1", "localhost"), ","), ",") {
		if host = strings.TrimSpace(host); host == "*" {
			return host // a wildcard only when it stands alone
		} else if host != "" && !slices.Contains(hosts, host) {
			hosts = append(hosts, host)
		}
	}
	return strings.Join(hosts, ",")
}

// ProxyVariables returns the NAME=value pairs that point a program at a proxy for upstream.
func ProxyVariables(inherited []string, proxyURL, upstream string) []string {
	old := variables(inherited)
	env := dialects.New().ProxyEnvironment(proxyURL, upstream, func(name string) string { return old[name] })
	return append(env.Pairs(), urlVariable+"="+proxyURL)
}
