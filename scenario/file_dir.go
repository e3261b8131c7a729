package scenario

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// Files returns the scenario files in a folder and below it, in lexical order:
// those that end in .yaml, .yml or .json. It leaves out hidden names, folders
// named "cassettes" and files named *.schema.json. A folder with no scenario is
// an error. Given a file, it returns that file.
func Files(dir string) ([]string, error) {
	if info, err := os.Stat(dir); err != nil {
		return nil, err
	} else if !info.IsDir() {
		return []string{dir}, nil
	}
	var files []string
	// With the separator, a dir that is itself a symbolic link is followed.
	root := dir + string(filepath.Separator)
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || path == root {
			return err
		}
		name := strings.ToLower(entry.Name())
		switch hidden := strings.HasPrefix(name, "."); {
		case entry.IsDir() && (hidden || name == "cassettes"):
			return fs.SkipDir
		case entry.IsDir() || hidden || strings.HasSuffix(name, ".schema.json"):
		case slices.Contains([]string{".yaml", ".yml", ".json"}, filepath.Ext(name)):
			files = append(files, path)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	if len(files) == 0 {
		return nil, fmt.Errorf("%s holds no scenario file (.yaml, .yml or .json)", dir)
	}
	return files, nil
}

// RunDir runs each of the folder's [Files] as a subtest, named after its path
// without the extension. If agent is nil, the built-in loop runs them.
func RunDir(t *testing.T, dir string, agent Agent, opts ...LoadOption) {
	t.Helper()
	files, err := Files(dir)
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range files {
		name, err := filepath.Rel(dir, file)
		if err != nil || name == "." {
			name = filepath.Base(file)
		}
		t.Run(filepath.ToSlash(withoutExtension(name)), func(t *testing.T) {
			t.Helper()
			s, err := Load(file, opts...)
			if err != nil {
				t.Fatal(err)
			}
			s.Run(t, agent)
		})
	}
}
