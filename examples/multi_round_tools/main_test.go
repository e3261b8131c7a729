package main

import (
	"crypto/rand"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/understudy/understudy/llm"
	"github.com/understudy/understudy/mockprovider"
	"github.com/understudy/understudy/scenario"
)

func TestOrders(t *testing.T) {
	model := mockprovider.New(t, script)

	answer, err := ask(t.Context(), model, shop{customerID: "C-1007", orders: 3})

	require.NoError(t, err)
	assert.Equal(t, "Customer C-1007 has 3 recent orders.", answer)
	scenario.Assert(t, model, checks...)
}

func TestTheIDComesFromTheFirstTool(t *testing.T) {
	model, id := mockprovider.New(t, script), rand.Text()

	answer, err := ask(t.Context(), model, shop{customerID: id, orders: 12})

	require.NoError(t, err)
	assert.Equal(t, "Customer "+id+" has 12 recent orders.", answer)
	scenario.Assert(t, model, scenario.Calls(
		scenario.Call("resolve_customer"),
		scenario.Call("fetch_orders").With(llm.Args{"customer_id": id}),
	))
	assert.ErrorContains(t, scenario.Verify(model, checks...), "C-1007")
}

func TestPrintsTheTranscriptAndTheChecks(t *testing.T) {
	var out strings.Builder
	require.NoError(t, run(t.Context(), mockprovider.New(t, script), &out))

	assert.Regexp(t, `(?s)Ada Lovelace have\?.*resolve_customer.*gold.*fetch_orders.*Customer C-1007 has 3 recent orders\.`, out.String())
	assert.Equal(t, len(checks), strings.Count(out.String(), "  ok  "))
}
