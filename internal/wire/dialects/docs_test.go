package dialects_test

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/understudy/understudy/internal/wire/dialects"
)

var update = flag.Bool("update", false, "rewrite the list of rules in docs/provider-rules.md")

func TestTheManualListsEveryRule(t *testing.T) {
	const path, heading = "../../../docs/provider-rules.md", "\n## All rules\n"
	page, err := os.ReadFile(path)
	require.NoError(t, err)
	prose, listed, found := strings.Cut(string(page), heading)
	require.True(t, found)

	var want strings.Builder
	cell := strings.NewReplacer("|", `\|`, "<", `\<`, "*", `\*`).Replace
	for _, d := range dialects.New() {
		fmt.Fprintf(&want, "\n### %s\n\n| Rule | What the provider requires | Fix |\n|---|---|---|\n", d.Name())
		for _, rule := range d.Rules() {
			fmt.Fprintf(&want, "| `%s` | %s | %s |\n", rule.ID, cell(rule.Says), cell(rule.Fix))
		}
	}
	if *update {
		require.NoError(t, os.WriteFile(path, []byte(prose+heading+want.String()), 0o644))
		return
	}
	assert.Equal(t, want.String(), listed, "run: go test ./internal/wire/dialects -run Manual -update")
}
