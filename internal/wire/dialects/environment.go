package dialects

import (
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/understudy/understudy/internal/loopback"
	"github.com/understudy/understudy/internal/wire"
	"github.com/understudy/understudy/llm"
)

// PlaceholderKey stands for an API key wherever no provider is called.
const PlaceholderKey = "understudy-placeholder-key"

// Variables are environment variables, by name.
type Variables map[string]string

// Pairs returns the variables as sorted NAME=value pairs.
func (v Variables) Pairs() []string {
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(v)) {
		pairs = append(pairs, name+"="+v[name])
	}
	return pairs
}

// Environment returns the variables that send every known SDK to baseURL, and
// replace its credentials by placeholders.
func (s Set) Environment(baseURL string) Variables {
	env := Variables{}
	for _, d := range s {
		for _, vendor := range d.Vendors() {
			for _, name := range vendor.BaseURLVars {
				env[name] = baseURL + vendor.BasePath
			}
			for _, name := range vendor.KeyVars {
				env[name] = PlaceholderKey
			}
			maps.Copy(env, vendor.OtherVars)
		}
	}
	return env
}

// ProxyEnvironment returns the variables that send SDKs, with their own keys, to
// a proxy for upstream. If that is a known provider, the other providers' SDKs
// are left as they are, since the proxy would hand it their keys.
func (s Set) ProxyEnvironment(proxyURL, upstream string, getenv func(string) string) Variables {
	host := hostOf(upstream)
	var vendors []wire.Vendor
	served := map[string]bool{}
	for _, d := range s {
		for _, vendor := range d.Vendors() {
			vendors = append(vendors, vendor)
			if host != "" && hostOf(vendor.BaseURL) == host && !loopback.IsHost(host) {
				served[vendor.Name] = true
				if d.Name() == llm.OpenAIChat {
					served[d.Vendors()[0].Name] = true // OpenAI's SDK is how most reach such a provider
				}
			}
		}
	}
	env := Variables{}
	for _, vendor := range vendors {
		for _, name := range vendor.BaseURLVars {
			if len(served) == 0 || served[vendor.Name] || hostOf(getenv(name)) == host {
				env[name] = proxyURL + vendor.BasePath
			}
		}
	}
	return env
}

func hostOf(address string) string {
	u, err := url.Parse(address)
	if err != nil {
		return ""
	}
	return strings.ToLower(u.Hostname())
}
