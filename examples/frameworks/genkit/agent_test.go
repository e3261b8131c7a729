package agent

import (
	"errors"
	"log"
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/understudy/understudy/examples/frameworks/shop/shoptest"
	"github.com/understudy/understudy/examples/internal/frommock"
	"github.com/understudy/understudy/mockprovider"
	"github.com/understudy/understudy/recorder"
	"github.com/understudy/understudy/scenario"
)

var orders = shoptest.Orders

func TestScript(t *testing.T) {
	model := mockprovider.New(t, orders.Script)
	_, err := Ask(t.Context(), shoptest.Config(model), orders.Prompt)
	require.NoError(t, err)
	scenario.Assert(t, model, orders.Expect...)
}

func TestCassette(t *testing.T) {
	model := recorder.New(t)
	_, err := Ask(t.Context(), shoptest.Config(model), orders.Prompt)
	require.NoError(t, err)
	scenario.Assert(t, model, orders.Expect...)
}

func TestSweep(t *testing.T) { orders.Sweep(t, shoptest.Agent(Ask, false)) }

func TestSweepStreamed(t *testing.T) { orders.Sweep(t, shoptest.Agent(Ask, true)) }

func TestMain(m *testing.M) {
	// With these, Genkit would start its reflection server and send traces.
	if err := errors.Join(os.Unsetenv("GENKIT_ENV"), os.Unsetenv("GENKIT_TELEMETRY_SERVER")); err != nil {
		log.Fatal(err)
	}
	frommock.Run(m, orders.Script) // m.Run, with the flag -record-from-mock
}
