package understudy

import (
	"net/http/httptest"
	"testing"

	"github.com/understudy/understudy/mockprovider"
	"github.com/understudy/understudy/recorder"
	"github.com/understudy/understudy/scenario"
)

// Logging a function links it without running it.
func TestImport(t *testing.T) {
	t.Logf("%p %p %p %p", httptest.NewServer, mockprovider.New, recorder.New, scenario.Assert)
}
