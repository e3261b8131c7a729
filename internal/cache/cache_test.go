package cache_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/understudy/understudy/internal/cache"
)

func TestRemembersUntilFull(t *testing.T) {
	var computed []string
	lengths := cache.Of[int]{MaxBytes: 5}
	for _, key := range []string{"ab", "cde", "ab", "cde", "f", "f", "ab"} {
		assert.Equal(t, len(key), lengths.Get(key, func(key string) int {
			computed = append(computed, key)
			return len(key)
		}))
	}
	assert.Equal(t, []string{"ab", "cde", "f", "ab"}, computed)
}
