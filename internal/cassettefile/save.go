package cassettefile

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/understudy/understudy/internal/atomicfile"
	"github.com/understudy/understudy/internal/limit"
)

// Save writes a marshalled cassette to path, creating its folder if need be.
// Whenever the process dies, path holds either its old content or all of the new.
func Save(path string, data []byte) error {
	if err := save(path, data); err != nil {
		return fmt.Errorf("save %s: %w", path, err)
	}
	return nil
}

func save(path string, data []byte) error {
	if len(data) > limit.Cassette {
		return &limit.Error{What: "the cassette", Max: limit.Cassette}
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	if err := checkCase(path); err != nil {
		return err
	}
	return atomicfile.Write(path, data)
}

// checkCase refuses a name that macOS and Windows would take for that of a neighbour.
func checkCase(path string) error {
	entries, err := os.ReadDir(filepath.Dir(path))
	name := filepath.Base(path)
	for _, entry := range entries {
		if entry.Name() != name && strings.EqualFold(entry.Name(), name) {
			return fmt.Errorf("the name differs only in case from %s, so macOS and Windows cannot hold both; rename a test or delete that file", entry.Name())
		}
	}
	return err
}
