package recorder

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestPlainNamesStayPlain(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, want := range map[string]string{"TestOpenAI": "TestOpenAI.txtar", "TestOrders/Empty_cart": "TestOrders.Empty_cart.txtar"} {
		assert.Equal(t, filepath.Join("testdata", "cassettes", want), cassettePath(name, true))
	}
}

func TestEveryTestGetsAPortableFileOfItsOwn(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.MkdirAll(cassetteDir, 0o777))
	long := "TestOrders/" + strings.Repeat("a", 300)
	paths, taken := map[string]string{}, map[string]bool{}
	for _, name := range []string{
		"TestSetUp", "TestSetup", "TestOrders", "TestORDERS", "TestOrders/a", "TestOrders/A", "TestOrders_a", "TestOrders_A", "TestOrders.a",
		"TestOrders/a/b", "TestOrders/a_b", "TestOrders/a:b", "TestOrders/a?b", `TestOrders/a\b`, "TestOrders/a#01", "TestOrders/../x", "TestOrders//x",
		"TestOrders/é", "TestOrders/e\u0301", "TestOrders/a.", "CON", "nul/x", "", long + "1", long + "2",
	} {
		paths[name] = cassettePath(name, true)
		file := filepath.Base(paths[name])
		assert.Regexp(t, `^[\w-][\w.-]{0,120}\.txtar$`, file)
		assert.NotRegexp(t, `(?i)^(con|nul)\.|\.\.`, file)
		assert.False(t, taken[strings.ToLower(file)], name)
		taken[strings.ToLower(file)] = true
	}
	for _, path := range paths {
		require.NoError(t, os.WriteFile(path, nil, 0o666))
	}
	spellings.Clear()
	for name, path := range paths {
		assert.Equal(t, path, cassettePath(name, false), "a later run replays the same file")
		assert.Equal(t, path, cassettePath(name, true), "a later run records the same file")
	}
	assert.Contains(t, cassettePath("TestSETUP", true), "-", "a new test steers clear of the files on disk")
}
