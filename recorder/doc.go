// Package recorder records an agent's HTTP traffic once and replays it in every
// later run, with no network and no key.
//
// Give the agent's SDK the recorder's [Recorder.Client] or [Recorder.URL], and
// its [Recorder.Key]. Then record with
//
//	UNDERSTUDY_RECORD=all go test -count=1 -run '^TestOrders$' .
//
// and commit testdata/cassettes/TestOrders.txtar.
//
// With no options:
//
//   - Replay never opens a connection.
//   - Requests match by meaning. Key order, tool order and generated call ids
//     don't matter; everything that the model would see does.
//   - A request that was not recorded, and an exchange that was never asked
//     for, fail the test even if the agent swallows the error.
//   - Credentials are removed from cassettes, messages and transcripts.
//   - A cassette is replaced only by a run that passed and did not end in an error.
//
// Values that change on every run can be declared with [WithVolatileUUIDs] and
// its kin. Package cassette describes the file.
package recorder
