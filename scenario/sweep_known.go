package scenario

import (
	"strings"

	"github.com/understudy/understudy/internal/display"
)

// A knownFailure is a way to fail that the sweep accepts, and insists on.
type knownFailure struct {
	cause string
	fault string // empty for any
}

func (k knownFailure) covers(c SweepCase) bool {
	return c.Cause != "" && strings.Contains(c.Cause, k.cause) && (k.fault == "" || k.fault == c.Fault)
}

func (k knownFailure) String() string {
	if k.fault == "" {
		return display.Quote(k.cause)
	}
	return display.Quote(k.cause) + " under the fault " + display.Quote(k.fault)
}
