package scenariofile

import (
	"regexp"
	"slices"

	"github.com/understudy/understudy/internal/display"
	"github.com/understudy/understudy/internal/match"
	"github.com/understudy/understudy/internal/wire/dialects"
	"github.com/understudy/understudy/internal/yamldoc"
	"github.com/understudy/understudy/mockprovider"
	"github.com/understudy/understudy/recorder"
)

// MockOptions reads the file's settings for a script.
func MockOptions(file yamldoc.Fields) []mockprovider.Option {
	var opts []mockprovider.Option
	if v := file["pacing"]; v.Present() {
		opts = append(opts, mockprovider.WithPacing(readPacing(v)))
	}
	if v := file["max_requests"]; v.Present() {
		opts = append(opts, mockprovider.WithMaxRequests(v.Int(0)))
	}
	rules := file["provider_rules"].Fields("ignore", "expect_refusal")
	if ignore := rules["ignore"]; ignore.IsScalar() && ignore.Text() == "all" {
		opts = append(opts, mockprovider.WithoutAnyRule())
	} else if ignore.Present() {
		opts = append(opts, mockprovider.WithoutRule(yamldoc.Each(ignore, readRuleID)...))
	}
	for _, id := range yamldoc.Each(rules["expect_refusal"], readRuleID) {
		opts = append(opts, mockprovider.WithExpectedRefusal(id))
	}
	return opts
}

func readPacing(v yamldoc.Value) mockprovider.Pacing {
	f := v.Fields("chunk_size", "first_token", "per_event")
	return mockprovider.Pacing{ChunkSize: f["chunk_size"].Int(1), FirstToken: f["first_token"].Duration(), PerEvent: f["per_event"].Duration()}
}

func readRuleID(v yamldoc.Value) string {
	var known []string
	for _, dialect := range dialects.New() {
		for _, rule := range dialect.Rules() {
			known = append(known, rule.ID)
		}
	}
	id := v.Filled()
	if id != "" && !slices.Contains(known, id) {
		v.Fail("unknown provider rule %s%s", display.Quote(id), display.Suggest(id, known))
	}
	return id
}

// RecorderOptions reads the file's settings for a cassette.
func RecorderOptions(file yamldoc.Fields) []recorder.Option {
	var opts []recorder.Option
	f := file["volatile"].Fields("uuids", "timestamps", "patterns", "paths")
	if f["uuids"].Bool() {
		opts = append(opts, recorder.WithVolatileUUIDs())
	}
	if f["timestamps"].Bool() {
		opts = append(opts, recorder.WithVolatileTimestamps())
	}
	for _, v := range f["patterns"].Some() {
		_, err := regexp.Compile(v.Filled())
		v.Check(err)
		opts = append(opts, recorder.WithVolatilePattern(v.Filled()))
	}
	for _, v := range f["paths"].Some() {
		volatile := match.Volatile{Paths: []string{v.Text()}}
		v.Check(volatile.Check())
		opts = append(opts, recorder.WithVolatilePath(v.Text()))
	}
	return opts
}
