package loop_test

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const module = "github.com/understudy/understudy/"

func importGraph(t *testing.T, pkg string) []string {
	out, err := exec.CommandContext(t.Context(), "go", "list", "-deps", module+pkg).Output()
	require.NoError(t, err)
	return strings.Fields(string(out))
}

func TestProductionPackagesImportNoTestCode(t *testing.T) {
	for pkg, ours := range map[string]string{"llm": `^llm$`, "loop": `^(llm|loop|internal/(schema|display|cache|advice))$`, "provider": `^(llm|provider|internal/.+)$`} {
		graph := importGraph(t, pkg)
		require.Contains(t, graph, module+"llm")
		for _, path := range graph {
			assert.NotRegexp(t, `^testing($|/)|httptest|go-cmp|testify|goldie|rapid`, path, "imported by %s", pkg)
			if name, ok := strings.CutPrefix(path, module); ok {
				assert.Regexp(t, ours, name, "imported by %s", pkg)
			}
		}
	}
}
