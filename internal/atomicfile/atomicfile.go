// Package atomicfile replaces a file in one step.
package atomicfile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/rogpeppe/go-internal/robustio"
)

// Write puts data in the file at path, or in the one that path links to.
// Whenever the process dies, the file holds either its old content or all of the new.
func Write(path string, data []byte) error {
	old, err := os.Lstat(path)
	if err == nil && old.Mode()&fs.ModeSymlink != 0 {
		if target, err := filepath.EvalSymlinks(path); err == nil {
			path = target
		}
		old, err = os.Stat(path)
	}
	mode := fs.FileMode(0o644)
	if err == nil {
		if !old.Mode().IsRegular() {
			return errors.New("it is not a regular file")
		}
		mode = old.Mode().Perm()
	}
	temp, err := os.CreateTemp(filepath.Dir(path), ".cassette-*.tmp")
	if err != nil {
		return err
	}
	_, err = temp.Write(data)
	_ = temp.Chmod(mode) // some file systems have no modes
	if err = errors.Join(err, temp.Sync(), temp.Close()); err == nil {
		err = robustio.Rename(temp.Name(), path) // retries while Windows has the file open elsewhere
	}
	if err != nil {
		_ = os.Remove(temp.Name())
	}
	return err
}
