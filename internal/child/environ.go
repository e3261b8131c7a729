package child

import (
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/understudy/understudy/internal/loopback"
	"github.com/understudy/understudy/internal/wire"
	"github.com/understudy/understudy/internal/wire/dialects"
	"github.com/understudy/understudy/llm"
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

// ProxyVariables returns the NAME=value pairs that point SDKs at a proxy for
// upstream. If that is a known provider, the other providers' SDKs are left as
// they are, since the proxy would hand it their keys.
func ProxyVariables(inherited []string, proxyURL, upstream string) []string {
	host, old := hostOf(upstream), variables(inherited)
	var vendors []wire.Vendor
	served := map[string]bool{}
	for _, d := range dialects.New() {
		for _, vendor := range d.Vendors() {
			vendors = append(vendors, vendor)
			if hostOf(vendor.BaseURL) == host && !loopback.IsHost(host) {
				served[vendor.Name] = true
				if d.Name() == llm.OpenAIChat {
					served[d.Vendors()[0].Name] = true // OpenAI's SDK is how most reach such a provider
				}
			}
		}
	}
	pairs := []string{urlVariable + "=" + proxyURL}
	for _, vendor := range vendors {
		for _, name := range vendor.BaseURLVars {
			if len(served) == 0 || served[vendor.Name] || hostOf(old[name]) == host {
				pairs = append(pairs, name+"="+proxyURL+vendor.BasePath)
			}
		}
	}
	return pairs
}

func hostOf(address string) string {
	u, err := url.Parse(address)
	if err != nil {
		return ""
	}
	return strings.ToLower(u.Hostname())
}
