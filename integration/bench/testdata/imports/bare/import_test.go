package bare

import (
	"net/http/httptest"
	"testing"
)

// Logging a function links it without running it.
func TestImport(t *testing.T) { t.Logf("%p", httptest.NewServer) }
