package scenario

import (
	"fmt"
	"testing"

	"github.com/understudy/understudy/internal/advice"
)

// worded returns err with its hints in the terms that the scenario was written in.
func (s Scenario) worded(err error) error {
	if s.fromFile {
		return advice.FileError(err)
	}
	return err
}

// reporter returns t, for a mock or a recorder to report to in those terms.
func (s Scenario) reporter(t testing.TB) testing.TB {
	if s.fromFile {
		return fileTest{t}
	}
	return t
}

type fileTest struct{ testing.TB }

func (t fileTest) Error(args ...any) {
	t.Helper()
	t.TB.Error(advice.ForFile(fmt.Sprint(args...)))
}

func (t fileTest) Errorf(format string, args ...any) {
	t.Helper()
	t.Error(fmt.Sprintf(format, args...))
}
