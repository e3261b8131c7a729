package vcr

import (
	"net/http/httptest"
	"testing"

	"gopkg.in/dnaeon/go-vcr.v4/pkg/recorder"
)

// Logging a function links it without running it.
func TestImport(t *testing.T) { t.Logf("%p %p", httptest.NewServer, recorder.New) }
