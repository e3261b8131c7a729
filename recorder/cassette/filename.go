package cassette

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"strings"
	"sync"
)

// maxStem leaves room for a checkout's folders in Windows' 260 characters.
const maxStem = 100

// plainName matches a function in CamelCase with subtests in lower case.
var plainName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(Test|Benchmark|Fuzz|Example)([A-Z]|(_?[A-Z][a-z0-9]+)*)(/[a-z0-9_-]+)*$`)
})

// FileName returns the name of a test's cassette, which every system can store.
//
// TestOrders gives TestOrders.txtar, and TestOrders/empty_cart gives
// TestOrders.empty_cart.txtar. A name with other characters, with capitals in a
// row or in a subtest, or of more than 100 bytes is simplified and gets a hash,
// as in TestOrders_Empty-1a2b3c4d5e6f.txtar. That leaves one way to collide where
// case is ignored, TestSetUp beside TestSetup, which [Cassette.Save] refuses.
func FileName(testName string) string {
	if len(testName) <= maxStem && plainName().MatchString(testName) {
		return strings.ReplaceAll(testName, "/", ".") + ".txtar"
	}
	stem := strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' {
			return r
		}
		return '_'
	}, testName)
	sum := sha256.Sum256([]byte(testName))
	return fmt.Sprintf("%.*s-%x.txtar", maxStem, stem, sum[:6])
}
