package console

import (
	"os"

	"golang.org/x/sys/windows"
)

// takesEscapes asks the console to act on escape sequences, which old ones print.
func takesEscapes(file *os.File) bool {
	var mode uint32
	handle := windows.Handle(file.Fd())
	return windows.GetConsoleMode(handle, &mode) == nil && windows.SetConsoleMode(handle, mode|windows.ENABLE_VIRTUAL_TERMINAL_PROCESSING) == nil
}
