package main

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/understudy/understudy/llm"
	"github.com/understudy/understudy/mockprovider"
	"github.com/understudy/understudy/scenario"
)

func TestReadsTheFile(t *testing.T) {
	const notes = "Milk, eggs, buy cat food. Dentist Tuesday 3pm."
	model := mockprovider.New(t, script)
	var out strings.Builder

	require.NoError(t, summarize(t.Context(), model, ".", &out))

	scenario.Assert(t, model,
		scenario.Calls(scenario.Call("read_file").With(llm.Args{"path": "notes.txt"}).Returns(notes)),
		scenario.Answer(scenario.Contains(notes)),
	)
	assert.Contains(t, out.String(), "Model calls: 2\n")
}

func TestAMissingFileGoesBackAsAToolError(t *testing.T) {
	model := mockprovider.New(t, script)

	require.NoError(t, summarize(t.Context(), model, t.TempDir(), io.Discard))

	scenario.Assert(t, model,
		scenario.Calls(scenario.Call("read_file").Fails(scenario.Contains("notes.txt"))),
		scenario.Answer(scenario.Equals("I could not read notes.txt.")),
	)
}

func TestTheModelCannotLeaveTheFolder(t *testing.T) {
	outer := t.TempDir()
	inner := filepath.Join(outer, "inner")
	require.NoError(t, os.Mkdir(inner, 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(outer, "diary.txt"), []byte("private"), 0o600))
	model := mockprovider.New(t, mockprovider.Script{
		mockprovider.OnUser("Summarize").Call("read_file", llm.Args{"path": "../diary.txt"}),
		mockprovider.OnResult("read_file").Say("Done."),
	})

	require.NoError(t, summarize(t.Context(), model, inner, io.Discard))

	scenario.Assert(t, model, scenario.Calls(scenario.Call("read_file").Fails()))
}
