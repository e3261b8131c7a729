package wire

import (
	"crypto/sha256"
	"encoding/base64"
	"strings"
)

// The mark is 12 bytes, so every signature starts with the same 16 characters.
const signatureMark = "understudy/1"

var signaturePrefix = base64.StdEncoding.EncodeToString([]byte(signatureMark))

// Sign returns the mock's signature for thinking, in standard base64.
func Sign(thinking string) string {
	sum := sha256.Sum256([]byte(thinking))
	return signaturePrefix + base64.StdEncoding.EncodeToString(sum[:30])
}

// Tampered reports whether the mock issued the signature, but not for this
// text. A real provider's signature cannot be judged, so it is never tampered.
func Tampered(thinking, signature string) bool {
	return strings.HasPrefix(signature, signaturePrefix) && signature != Sign(thinking)
}
