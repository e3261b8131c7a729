package recorder

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/understudy/understudy/internal/display"
)

// A Mode says whether a recorder goes to the provider, and whether it saves.
type Mode uint8

// The modes. Where no option sets one, the variable UNDERSTUDY_RECORD does:
// "all", "missing" or "live".
const (
	Replay        Mode = iota // answer from the cassette, and never open a connection
	RecordAll                 // go to the provider, and replace the cassette
	RecordMissing             // RecordAll if there is no cassette, else Replay
	Live                      // go to the provider, and write nothing
)

const modeVariable = "UNDERSTUDY_RECORD"

var modeNames = []string{Replay: "replay", RecordAll: "all", RecordMissing: "missing", Live: "live"}

// String returns the mode as UNDERSTUDY_RECORD spells it.
func (m Mode) String() string {
	if int(m) >= len(modeNames) {
		return fmt.Sprintf("Mode(%d)", m)
	}
	return modeNames[m]
}

// UnmarshalText reads "replay", "all", "missing" or "live".
func (m *Mode) UnmarshalText(text []byte) error {
	i := slices.Index(modeNames, string(text))
	if i < 0 {
		return fmt.Errorf("%s is not a mode: use all, missing, live or replay", display.Quote(string(text)))
	}
	*m = Mode(i)
	return nil
}

// askedMode returns the mode that the options or the environment ask for.
func (c *config) askedMode() (Mode, error) {
	mode := c.mode
	if name := os.Getenv(modeVariable); !c.modeSet && name != "" {
		if err := mode.UnmarshalText([]byte(name)); err != nil {
			return 0, fmt.Errorf("%s: %w", modeVariable, err)
		}
	}
	switch {
	case mode > Live:
		return 0, fmt.Errorf("there is no %v", mode)
	case c.cassette != nil:
		return Replay, nil
	}
	return mode, nil
}

// missingMode returns what RecordMissing comes to for a cassette.
func missingMode(path string) Mode {
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return RecordAll
	}
	return Replay
}
