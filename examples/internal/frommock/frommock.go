// Package frommock lets the examples record their cassettes with no provider.
package frommock

import (
	"flag"
	"log"
	"net/http"
	"os"
	"testing"

	"github.com/understudy/understudy/mockprovider"
)

var keyVariables = []string{"OPENAI_API_KEY", "ANTHROPIC_API_KEY", "GEMINI_API_KEY", "AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"}

// Run runs a package's tests. With the flag -record-from-mock, every recorder
// records, and a mock that plays the script stands in for the network.
func Run(m *testing.M, script mockprovider.Script) {
	record := flag.Bool("record-from-mock", false, "record the cassettes against the mock")
	flag.Parse()
	if !*record {
		m.Run()
		return
	}
	mock, err := mockprovider.Open(script)
	check(err)
	http.DefaultTransport = mock.Client().Transport
	check(os.Setenv("UNDERSTUDY_RECORD", "all"))
	for _, name := range keyVariables {
		check(os.Setenv(name, mock.Key(name)))
	}
	m.Run()
	check(mock.Close())
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
