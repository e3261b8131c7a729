// Package sdk holds tests to copy: one agent, in package support, tested through
// each official SDK with a script, checks, a cassette and the sweep.
//
// The committed cassettes were recorded against the mock, not a provider. To
// record them again:
//
//	go test -run Cassette . -record-from-mock
package sdk
