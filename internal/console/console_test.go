package console

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestColourNeedsATerminalAndConsent(t *testing.T) {
	written := func(terminal bool, term, noColour string) string {
		t.Setenv("TERM", term)
		t.Setenv("NO_COLOR", noColour)
		var out strings.Builder
		newConsole(&out, terminal).Labelled(Red, "FAIL", "%s", "\x1b")
		return out.String()
	}
	assert.Equal(t, "\x1b[31mFAIL\x1b[0m \\x1b\n", written(true, "xterm", ""))
	for _, plain := range []string{written(false, "xterm", ""), written(true, "xterm", "1"), written(true, "dumb", "")} {
		assert.Equal(t, "FAIL \\x1b\n", plain)
	}
}

func TestProgress(t *testing.T) {
	t.Setenv("TERM", "xterm")
	synctest.Test(t, func(t *testing.T) {
		var log, screen strings.Builder
		consoles := []*Console{newConsole(&log, false), newConsole(&screen, true)}
		for done := range 3 {
			time.Sleep(3 * time.Second)
			for _, c := range consoles {
				c.Progress(done, 3, "case")
			}
		}
		consoles[1].Line("end")
		assert.Equal(t, "1 of 3 cases\n", log.String())
		assert.Equal(t, []string{"", "0 of 3 cases", "1 of 3 cases", "2 of 3 cases", "end\n"}, strings.Split(screen.String(), eraseLine))
	})
}
