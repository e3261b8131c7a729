package cassettefile

import (
	"fmt"
	"hash/crc32"
	"strings"

	"github.com/understudy/understudy/internal/jsonx"
)

// A checksum shows that a file is as it was sealed, so its JSON is valid and its
// secrets are gone. Validating it would be a third of the work of a replay.
const checksumLabel = "checksum "

// Seal adds the checksum to a file from [Marshal], whose memory it reuses. It is
// only for traffic that has just been redacted, and that no user's code has held.
func Seal(file []byte) []byte {
	text := file[:len(file)-len(endMarker+"\n")]
	return append(text, ending(text)...)
}

// ending returns the last lines of a file that has this text before them.
func ending(text []byte) string {
	return fmt.Sprintf("%s%08x (need not be updated after an edit)\n%s\n", checksumLabel, crc32.ChecksumIEEE(text), endMarker)
}

func isUnedited(text string) bool {
	at := strings.LastIndex(text, "\n"+checksumLabel) + 1
	return text[at:] == ending(jsonx.ReadOnly(text[:at]))
}
