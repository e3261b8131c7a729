package scenario

import (
	"fmt"

	"github.com/understudy/understudy/internal/scenariofile"
	"github.com/understudy/understudy/llm"
	"github.com/understudy/understudy/mockprovider"
	"github.com/understudy/understudy/recorder/cassette"
)

// ToYAML turns a conversation, such as a cassette's, into a scenario file to
// edit: the user's turns, a script, canned tools, and checks on the calls and
// the answers. The script plays in any dialect, since signatures, server-side
// tools and attempts that were retried are left out, and ${ is escaped.
func ToYAML(src interface{ Transcript() llm.Transcript }) ([]byte, error) {
	file, err := scenariofile.Convert(src.Transcript())
	return file, conversionError(err)
}

// ToScript returns the script that [ToYAML] writes.
func ToScript(src interface{ Transcript() llm.Transcript }) (mockprovider.Script, error) {
	script, err := scenariofile.Script(src.Transcript())
	return script, conversionError(err)
}

func conversionError(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("scenario: the recording cannot become a script: %w", err)
}

func scriptFromCassette(path string) (mockprovider.Script, error) {
	recorded, err := cassette.Read(path)
	if err != nil {
		return nil, fmt.Errorf("scenario: a sweep needs the cassette to be recorded first: %w", err)
	}
	return ToScript(recorded)
}
