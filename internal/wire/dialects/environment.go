package dialects

import "maps"

// PlaceholderKey stands for an API key wherever no provider is called.
const PlaceholderKey = "understudy-placeholder-key"

// Environment returns the variables that send every known SDK to baseURL. If
// offline, they also replace its credentials by placeholders.
func (s Set) Environment(baseURL string, offline bool) map[string]string {
	env := map[string]string{}
	for _, d := range s {
		for _, vendor := range d.Vendors() {
			for _, name := range vendor.BaseURLVars {
				env[name] = baseURL + vendor.BasePath
			}
			if !offline {
				continue
			}
			for _, name := range vendor.KeyVars {
				env[name] = PlaceholderKey
			}
			maps.Copy(env, vendor.OtherVars)
		}
	}
	return env
}
