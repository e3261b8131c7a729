package limit_test

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/understudy/understudy/internal/limit"
)

func TestReadAllStopsJustPastTheLimit(t *testing.T) {
	data, err := limit.ReadAll(strings.NewReader("1234"), 4, "it")
	require.NoError(t, err)
	assert.Equal(t, "1234", string(data))

	input := bytes.NewReader(make([]byte, 2<<20))
	_, err = limit.ReadAll(input, 1<<20, "the body")
	require.EqualError(t, err, "the body is larger than the limit of 1 MiB")
	assert.Equal(t, 1<<20-1, input.Len())
}

func TestAnAnnouncedSizeIsRefusedUnread(t *testing.T) {
	broken := iotest.ErrReader(io.ErrUnexpectedEOF)
	var tooLarge *limit.Error
	assert.ErrorAs(t, limit.ReadInto(new(bytes.Buffer), broken, 5, 4, "it"), &tooLarge)
	assert.ErrorIs(t, limit.ReadInto(new(bytes.Buffer), broken, 4, 4, "it"), io.ErrUnexpectedEOF)
}

func TestReadFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file")
	_, err := limit.ReadFile(path, 4)
	require.ErrorIs(t, err, os.ErrNotExist)

	require.NoError(t, os.WriteFile(path, []byte("1234"), 0o600))
	data, err := limit.ReadFile(path, 4)
	require.NoError(t, err)
	assert.Equal(t, "1234", string(data))
	_, err = limit.ReadFile(path, 3)
	assert.ErrorContains(t, err, path)
}
