package scenario

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/understudy/understudy/internal/limit"
	"github.com/understudy/understudy/internal/loopback"
	"github.com/understudy/understudy/internal/scenariofile"
	"github.com/understudy/understudy/internal/wire/dialects"
	"github.com/understudy/understudy/internal/yamldoc"
	"github.com/understudy/understudy/llm"
	"github.com/understudy/understudy/loop"
	"github.com/understudy/understudy/mockprovider"
	"github.com/understudy/understudy/provider"
	"github.com/understudy/understudy/recorder"
)

const defaultModel = "anthropic/claude-sonnet-4-5"

// A script needs no time to recover or to think, so the loop waits less for it.
const (
	scriptBackoff      = 10 * time.Millisecond
	scriptStallTimeout = 10 * time.Second
)

var fileKeys = []string{
	"$schema", "name", "description", "prompt", "turns",
	"script", "pacing", "max_requests", "provider_rules", "cassette", "volatile",
	"model", "system", "stream", "max_steps", "retries", "stall_timeout", "tools",
	"expect", "expect_error",
}

// A LoadOption changes what [Load] reads.
type LoadOption func(*loadConfig)

type loadConfig struct{ model string }

// WithModel runs the built-in loop on this model, written as for
// [provider.New], in place of the file's. An empty one changes nothing.
func WithModel(model string) LoadOption { return func(c *loadConfig) { c.model = model } }

// Load reads a scenario file: JSON if its name ends in .json, and else YAML.
// docs/scenario-files.md describes every key. The error lists the file's
// mistakes, each with its line.
//
// The scenario's Name is the file's unless the file sets one, and its Agent is
// the built-in loop on the file's canned tools. A file with no prompt loads, so
// that its script can be served, but it cannot be run.
func Load(path string, opts ...LoadOption) (Scenario, error) {
	var config loadConfig
	for _, opt := range opts {
		opt(&config)
	}
	if err := checkModel(config.model); err != nil {
		return Scenario{}, err
	}
	data, err := limit.ReadFile(path, limit.ScenarioFile)
	if err != nil {
		return Scenario{}, err
	}
	return config.parse(path, data)
}

func (c loadConfig) parse(path string, data []byte) (Scenario, error) {
	root, err := yamldoc.Open(path, data, limit.ScenarioDepth)
	if err != nil {
		return Scenario{}, err
	}
	sound := root.Watch()
	f := root.Fields(fileKeys...)
	if f.OneOf("script", "cassette") == "" && sound() {
		root.Fail(`nothing plays the model; add a "script" or a "cassette"`)
	}
	if sound() {
		f.Require("script", "pacing", "max_requests", "provider_rules")
		f.Require("cassette", "volatile")
	}
	f["description"].Text()
	s := Scenario{
		Name:            cmp.Or(f["name"].Filled(), withoutExtension(filepath.Base(path))),
		Prompt:          f["prompt"].Filled(),
		Turns:           yamldoc.Each(f["turns"], readTurn),
		MockOptions:     scenariofile.MockOptions(f),
		RecorderOptions: scenariofile.RecorderOptions(f),
		Expect:          readExpect(f["expect"]),
		Agent:           c.readAgent(f),
		fromFile:        true,
	}
	// Either slash is a separator, so that a file reads the same on every system.
	if s.Cassette = filepath.FromSlash(strings.ReplaceAll(f["cassette"].Filled(), `\`, "/")); s.Cassette != "" && !filepath.IsAbs(s.Cassette) {
		s.Cassette = filepath.Join(filepath.Dir(path), s.Cassette)
	}
	if s.ExpectError, s.ErrorText = readFailure(f["expect_error"]); s.ExpectError {
		s.RecorderOptions = append(s.RecorderOptions, recorder.WithErrorsRecorded())
	}
	s.MockOptions = append(s.MockOptions, errorConvention(s.Expect)...)
	var binding bool
	s.Script, binding = scenariofile.ReadScript(f["script"])
	checked := len(s.Expect) > 0 || slices.ContainsFunc(s.Turns, func(turn Turn) bool { return len(turn.Expect) > 0 })
	if len(s.Script) > 0 && len(s.turns()) > 0 && !binding && !checked && len(s.ErrorText) == 0 && sound() {
		f["script"].Fail(`every rule is optional and there is no check, so the scenario could not fail; add "expect"`)
	}
	if err := root.Err(); err != nil {
		return Scenario{}, s.worded(err)
	}
	return s, nil
}

func withoutExtension(path string) string { return strings.TrimSuffix(path, filepath.Ext(path)) }

func readTurn(v yamldoc.Value) Turn {
	if !v.IsMapping() {
		return Turn{Prompt: v.Filled()}
	}
	sound := v.Watch()
	f := v.Fields("prompt", "expect")
	if !f["prompt"].Present() && sound() {
		v.Fail(`the turn has no "prompt"`)
	}
	return Turn{Prompt: f["prompt"].Filled(), Expect: readExpect(f["expect"])}
}

// errorConvention lets "error" rules see the errors that the checks see.
func errorConvention(checks []Check) []mockprovider.Option {
	conventions := slices.DeleteFunc(slices.Clone(checks), func(c Check) bool { return c.isError == nil })
	if len(conventions) == 0 {
		return nil
	}
	return []mockprovider.Option{mockprovider.WithErrorResults(func(result llm.ToolResult) bool {
		return slices.ContainsFunc(conventions, func(c Check) bool { return c.isError(&run{}, result.Content) })
	})}
}

func (c loadConfig) readAgent(f yamldoc.Fields) Agent {
	model := f["model"].Filled()
	f["model"].Check(checkModel(model))
	opts := []loop.Option{
		loop.WithSystem(f["system"].Text()),
		loop.WithParallelCalls(1), // so that a tool's sequence is dealt out in call order
	}
	if f["script"].Present() {
		opts = append(opts, loop.WithBackoff(scriptBackoff, time.Minute), loop.WithStallTimeout(scriptStallTimeout))
	}
	if f["stream"].Bool() {
		opts = append(opts, loop.WithStreaming())
	}
	if v := f["max_steps"]; v.Present() {
		opts = append(opts, loop.WithMaxSteps(v.Int(1)))
	}
	if v := f["retries"]; v.Present() {
		opts = append(opts, loop.WithRetries(v.Int(0)))
	}
	if v := f["stall_timeout"]; v.Present() {
		opts = append(opts, loop.WithStallTimeout(v.Duration()))
	}
	return readTools(f["tools"]).agent(cmp.Or(c.model, model, defaultModel), opts)
}

func checkModel(model string) error {
	if model == "" {
		return nil
	}
	_, err := provider.New(model, provider.WithKey(dialects.PlaceholderKey), provider.WithBaseURL(loopback.Nowhere))
	return err
}
