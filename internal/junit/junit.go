// Package junit writes results in the XML that CI systems read.
package junit

import (
	"encoding/xml"
	"fmt"
	"strings"
	"time"

	"github.com/understudy/understudy/internal/display"
)

// A Status is how a case ended.
type Status int

// The statuses.
const (
	Passed  Status = iota
	Failed         // a check did not hold
	Broken         // it could not be run
	Skipped        // it proved nothing
)

// A Case is one test.
type Case struct {
	Name, File string
	Status     Status
	Message    string // why it did not pass
	Output     string
	Time       time.Duration
}

type counts struct {
	Tests    int    `xml:"tests,attr"`
	Failures int    `xml:"failures,attr"`
	Errors   int    `xml:"errors,attr"`
	Skipped  int    `xml:"skipped,attr"`
	Time     string `xml:"time,attr"`
}

type document struct {
	XMLName xml.Name `xml:"testsuites"`
	counts
	Suite suite `xml:"testsuite"`
}

type suite struct {
	Name string `xml:"name,attr"`
	counts
	Cases []testCase `xml:"testcase"`
}

type testCase struct {
	Name    string   `xml:"name,attr"`
	Class   string   `xml:"classname,attr"`
	File    string   `xml:"file,attr"`
	Time    string   `xml:"time,attr"`
	Failure *problem `xml:"failure"`
	Error   *problem `xml:"error"`
	Skipped *problem `xml:"skipped"`
	Output  string   `xml:"system-out,omitempty"`
}

type problem struct {
	Summary string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// Marshal returns a report of one suite.
func Marshal(name string, cases []Case) ([]byte, error) {
	s := suite{Name: name, counts: counts{Tests: len(cases)}}
	var total time.Duration
	for _, c := range cases {
		file := display.Line(c.File, 1000)
		out := testCase{Name: display.Line(c.Name, 1000), Class: file, File: file, Time: seconds(c.Time), Output: display.Safe(c.Output)}
		summary, _, _ := strings.Cut(c.Message, "\n")
		p := &problem{display.Line(summary, 300), display.Safe(c.Message)}
		switch c.Status {
		case Failed:
			out.Failure, s.Failures = p, s.Failures+1
		case Broken:
			out.Error, s.Errors = p, s.Errors+1
		case Skipped:
			out.Skipped, s.Skipped = p, s.Skipped+1
		}
		s.Cases, total = append(s.Cases, out), total+c.Time
	}
	s.Time = seconds(total)
	data, err := xml.MarshalIndent(document{counts: s.counts, Suite: s}, "", "  ")
	return []byte(xml.Header + string(data) + "\n"), err
}

func seconds(d time.Duration) string { return fmt.Sprintf("%.3f", d.Seconds()) }
