package cassette_test

import (
	"bufio"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/understudy/understudy/recorder/cassette"
)

func TestSaveAndLoad(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "TestSetUp.txtar")
	_, err := cassette.Load(path)
	require.ErrorIs(t, err, fs.ErrNotExist)

	require.NoError(t, new(cassette.Cassette).Save(path))
	require.NoError(t, sample().Save(path))
	got, err := cassette.Load(path)
	require.NoError(t, err)
	assertSame(t, sample(), got)

	assert.ErrorContains(t, sample().Save(filepath.Join(filepath.Dir(path), "TestSetup.txtar")), "differs only in case from TestSetUp.txtar")
	assert.ErrorContains(t, sample().Save(filepath.Dir(path)), "not a regular file")
	entries, err := os.ReadDir(filepath.Dir(path))
	require.NoError(t, err)
	assert.Len(t, entries, 1)
}

func TestSaveWritesThroughALink(t *testing.T) {
	target, link := filepath.Join(t.TempDir(), "target"), filepath.Join(t.TempDir(), "link")
	require.NoError(t, os.WriteFile(target, nil, 0o600))
	if err := os.Symlink(target, link); err != nil {
		t.Skip("this system has no links: ", err)
	}
	require.NoError(t, sample().Save(link))
	assert.Equal(t, string(sample().Marshal()), readFile(t, target))
}

func TestKillDuringSaveLeavesAWholeFile(t *testing.T) {
	const pathVar = "CASSETTE_TEST_SAVE_TO"
	large := sample()
	large.Exchanges[2].Response.Pieces = []string{strings.Repeat("\xff", 2<<20)}
	if path := os.Getenv(pathVar); path != "" {
		fmt.Println("saving")
		for range 1000 { // bounded, in case the parent dies first
			require.NoError(t, large.Save(path))
		}
		return
	}
	dir := t.TempDir()
	path := filepath.Join(dir, "c.txtar")
	require.NoError(t, sample().Save(path))
	old := readFile(t, path)

	child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), pathVar+"="+path)
	out, err := child.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, child.Start())
	require.True(t, bufio.NewScanner(out).Scan())
	for { // until the first sign of writing
		entries, err := os.ReadDir(dir)
		require.NoError(t, err)
		if info, err := os.Stat(path); len(entries) > 1 || err != nil || info.Size() != int64(len(old)) {
			break
		}
	}
	require.NoError(t, child.Process.Kill())
	require.Error(t, child.Wait())

	got := readFile(t, path)
	assert.True(t, got == old || got == string(large.Marshal()), "the file is neither the old nor the new one")
}
