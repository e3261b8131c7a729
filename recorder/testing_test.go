package recorder_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/understudy/understudy/internal/testfake"
	"github.com/understudy/understudy/recorder"
)

func recordWith(up *upstream, opts ...recorder.Option) []recorder.Option {
	return append(opts, recorder.WithMode(recorder.RecordAll), recorder.WithTransport(up))
}

func TestNewNamesTheFileAndTheCommand(t *testing.T) {
	t.Chdir(t.TempDir())
	t.Run("it's a+b", func(t *testing.T) {
		agent := func(opts ...recorder.Option) *testfake.T {
			return testfake.Run(t, func(fake *testfake.T) { post(t, recorder.New(fake, opts...), ask("hi")) })
		}
		missing := agent(recorder.WithTransport(answers()))
		assert.True(t, missing.Failed())
		assert.Contains(t, missing.Logged(), "replay: testdata/cassettes/TestNewNamesTheFileAndTheCommand")
		assert.Contains(t, missing.Logged(), `UNDERSTUDY_RECORD=all go test -count=1 -run '^TestNewNamesTheFileAndTheCommand$/^it'\''s_a\+b$' .`)

		for range 2 { // as under -count=2
			assert.Empty(t, agent(recordWith(answers(says("a")))...).Logged())
		}
		assert.Empty(t, agent().Logged())
	})
}

func TestSwallowedMissesFailUnlessSkipped(t *testing.T) {
	path := recorder.WithPath(record(t, answers(says("a")), ask("hi")))
	assert.True(t, testfake.Run(t, func(fake *testfake.T) {
		r := recorder.New(fake, path)
		post(t, r, ask("other"))
		post(t, r, ask("hi"))
	}).Failed())
	assert.True(t, testfake.Run(t, func(fake *testfake.T) { recorder.New(fake, path) }).Failed())
	for _, path := range []recorder.Option{path, recorder.WithPath(tempPath(t))} {
		assert.False(t, testfake.Run(t, func(fake *testfake.T) {
			post(t, recorder.New(fake, path), ask("other"))
			fake.SkipNow()
		}).Failed())
	}
}

// endings are the ways in which a real test may not pass, after it has recorded.
var endings = map[string]struct {
	end  func(*testing.T, *recorder.Recorder)
	want string
}{
	"error":             {func(t *testing.T, _ *recorder.Recorder) { t.Fail() }, "the test failed"},
	"fatal":             {func(t *testing.T, _ *recorder.Recorder) { t.FailNow() }, "the test failed"},
	"skip":              {func(t *testing.T, _ *recorder.Recorder) { t.SkipNow() }, "the test was skipped"},
	"panic":             {func(*testing.T, *recorder.Recorder) { panic("boom") }, "the run panicked"},
	"failing cleanup":   {func(t *testing.T, _ *recorder.Recorder) { t.Cleanup(t.Fail) }, "the test failed"},
	"panicking cleanup": {func(t *testing.T, _ *recorder.Recorder) { t.Cleanup(func() { panic("boom") }) }, "the run panicked"},
	"panicking subtest": {func(t *testing.T, _ *recorder.Recorder) { t.Run("sub", func(*testing.T) { panic("boom") }) }, "the run panicked"},
	"deferred close":    {func(_ *testing.T, r *recorder.Recorder) { defer func() { _ = r.Close() }(); panic("boom") }, "the run panicked"},
	"fail after close":  {func(t *testing.T, r *recorder.Recorder) { _ = r.Close(); t.Fail() }, "the test failed"},
}

func TestATestThatDoesNotPassSavesNothing(t *testing.T) {
	if name := os.Getenv(childVariable); name != "" {
		r := recorder.New(t, recordWith(answers(says("new")), recorder.WithPath("c.txtar"))...)
		post(t, r, ask("hi"))
		endings[name].end(t, r)
		return
	}
	self, err := os.Executable()
	require.NoError(t, err)
	for name, ending := range endings {
		path := record(t, answers(says("old")), ask("hi"))
		before := contents(t, path)
		child := exec.CommandContext(t.Context(), self, "-test.v", "-test.run=^"+t.Name()+"$")
		child.Dir, child.Env = filepath.Dir(path), append(os.Environ(), childVariable+"="+name, "GORACE=atexit_sleep_ms=0")
		output, err := child.CombinedOutput()
		assert.Equal(t, name == "skip", err == nil, "%s: %s", name, output)
		assert.Equal(t, before, contents(t, path), name)
		require.Contains(t, string(output), "c.txtar was not saved: "+ending.want, name)
		assert.Contains(t, contents(t, keptFile(t, string(output))), completion("new"))
	}
}

func TestAFirstRecordingIsWithdrawnIfTheTestFailsAfterClose(t *testing.T) {
	path := tempPath(t)
	testfake.Run(t, func(fake *testfake.T) {
		r := recorder.New(fake, recordWith(answers(says("a")), recorder.WithPath(path))...)
		post(t, r, ask("hi"))
		assert.NoError(t, r.Close())
		assert.FileExists(t, path)
		fake.Fail()
	})
	assert.NoFileExists(t, path)
}

func TestTwoRecordingsOfOneFileAreRefused(t *testing.T) {
	opts := recordWith(answers(says("a"), says("b")), recorder.WithPath(tempPath(t)))
	assert.Contains(t, testfake.Run(t, func(fake *testfake.T) {
		recorder.New(fake, opts...)
		recorder.New(fake, opts...)
	}).Logged(), "two recorders are recording")

	t.Run("first", func(t *testing.T) { post(t, recorder.New(t, opts...), ask("hi")) })
	assert.Contains(t, testfake.Run(t, func(fake *testfake.T) { recorder.New(fake, opts...) }).Logged(), "/first has just recorded")
}

func TestRecordingOneTestLeavesTheOthersAlone(t *testing.T) {
	t.Chdir(t.TempDir())
	const tests, stale = 20, 7
	suite := func(answer string) (calls int64, files []string) {
		for i := range tests {
			up := answers(says(answer))
			fake := testfake.Run(named{t, fmt.Sprintf("TestCase%02d", i)}, func(fake *testfake.T) {
				post(t, recorder.New(fake, recorder.WithMode(recorder.RecordMissing), recorder.WithTransport(up)), ask("hi"))
			})
			require.Empty(t, fake.Logged())
			calls, files = calls+up.calls.Load(), append(files, contents(t, fmt.Sprintf("testdata/cassettes/TestCase%02d.txtar", i)))
		}
		return calls, files
	}
	_, before := suite("old")
	require.NoError(t, os.Remove(fmt.Sprintf("testdata/cassettes/TestCase%02d.txtar", stale)))
	calls, after := suite("new")
	assert.EqualValues(t, 1, calls)
	for i := range tests {
		assert.Equal(t, i != stale, before[i] == after[i], i)
	}
}

type named struct {
	testing.TB
	name string
}

func (n named) Name() string { return n.name }
