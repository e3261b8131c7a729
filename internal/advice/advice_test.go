package advice

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEveryHintIsRewordedForTheCommand(t *testing.T) {
	file, err := parser.ParseFile(token.NewFileSet(), "advice.go", nil, 0)
	require.NoError(t, err)
	hints := 0
	for node := range ast.Preorder(file) {
		if spec, ok := node.(*ast.ValueSpec); ok && spec.Names[0].IsExported() {
			hint, err := strconv.Unquote(spec.Values[0].(*ast.BasicLit).Value)
			require.NoError(t, err)
			assert.NotContains(t, ForCommand(hint), hint)
			assert.NotRegexp(t, `With[A-Z]|\(\)`, ForCommand(hint))
			hints++
		}
	}
	assert.NotZero(t, hints)
}

func TestRulesAreNamedByTheirKeys(t *testing.T) {
	assert.Equal(t, `rule 1 {user: "a \") at"} at a.yaml:2, rule 2 {any: true} at a.yaml:3`,
		ForFile(`rule 1, OnUser("a \") at") at a.yaml:2, rule 2, OnAny() at a.yaml:3`))
}

func TestTheUsersTextIsLeftAlone(t *testing.T) {
	const text = `got: "Optional: call WithMaxRequests or OnUser("x")"`
	assert.Equal(t, text, ForCommand(text))
}

func TestFileErrorKeepsItsCause(t *testing.T) {
	require.ErrorIs(t, FileError(fs.ErrNotExist), fs.ErrNotExist)
	assert.NoError(t, FileError(nil))
}
