package cassettefile

import (
	"fmt"
	"hash/crc32"
	"strings"

	"github.com/understudy/understudy/internal/jsonx"
)

// A checksum shows that a file is as it was written, so its JSON is valid.
// Validating it would be a third of the work of a replay.
const checksumLabel = "checksum "

// ending returns the last lines of a file that has this text before them.
func ending(text []byte) string {
	return fmt.Sprintf("%s%08x (need not be updated after an edit)\n%s\n", checksumLabel, crc32.ChecksumIEEE(text), endMarker)
}

func isUnedited(text string) bool {
	at := strings.LastIndex(text, "\n"+checksumLabel) + 1
	return text[at:] == ending(jsonx.ReadOnly(text[:at]))
}
