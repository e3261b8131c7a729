package limit_test

import (
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"

	"github.com/understudy/understudy/internal/limit"
)

func TestView(t *testing.T) {
	whole := func() io.Reader { return strings.NewReader("abcd") }
	halves := func() io.Reader { return io.MultiReader(strings.NewReader("ab"), strings.NewReader("cd")) }
	slow := func() io.Reader { return iotest.OneByteReader(whole()) }
	for _, source := range []func() io.Reader{whole, halves, slow} {
		for _, size := range []int64{-1, 4} {
			var seen []string
			note := func(data []byte) { seen = append(seen, string(data)) }
			assert.NoError(t, limit.View(source(), size, 4, "it", note))
			assert.ErrorContains(t, limit.View(source(), size, 3, "it", note), "it is larger than")
			assert.Equal(t, []string{"abcd"}, seen)
		}
	}
	assert.ErrorContains(t, limit.View(halves(), 2, 4, "it", func([]byte) {}), "longer than its declared length")
}
