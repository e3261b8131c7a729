package recorder

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/understudy/understudy/internal/wire"
)

const (
	cassetteDir = "testdata/cassettes"
	maxStem     = 100 // leaves room for a checkout's folders in Windows' 260 characters
)

// spellings maps each plain path that a test of this process has taken, in lower
// case, to that test's name. It covers files that are not saved yet.
var spellings sync.Map

// cassettePath returns where a test's cassette lives: under the test's name, with
// dots for slashes. A hash is added where some system could not store that name,
// or would take it for another test's because only case tells them apart.
func cassettePath(testName string, mayRecord bool) string {
	stem := strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' {
			return r
		}
		return '_'
	}, testName)
	sum := sha256.Sum256([]byte(testName))
	hashed := filepath.Join(cassetteDir, fmt.Sprintf("%.*s-%x.txtar", maxStem, stem, sum[:6]))
	if _, err := os.Lstat(hashed); err == nil || !isPortable(testName) {
		return hashed
	}
	plain := filepath.Join(cassetteDir, strings.ReplaceAll(testName, "/", ".")+".txtar")
	if mayRecord && spelledOtherwise(plain, testName) {
		return hashed
	}
	return plain
}

// isPortable asks for go test's own prefixes, which rules out Windows' device names.
func isPortable(testName string) bool {
	isTest := slices.ContainsFunc([]string{"Test", "Benchmark", "Fuzz"}, func(prefix string) bool { return strings.HasPrefix(testName, prefix) })
	return isTest && len(testName) <= maxStem && wire.IsPlainName(testName, "/") && !strings.Contains(testName+"/", "//")
}

func spelledOtherwise(path, testName string) bool {
	entries, _ := os.ReadDir(filepath.Dir(path)) // the folder may not exist yet
	for _, entry := range entries {
		if strings.EqualFold(entry.Name(), filepath.Base(path)) {
			return entry.Name() != filepath.Base(path)
		}
	}
	absolute, _ := filepath.Abs(path)
	first, _ := spellings.LoadOrStore(strings.ToLower(absolute), testName)
	return first != testName
}
