// Package cassette reads and writes the files in which package recorder keeps
// HTTP traffic, and imports the recordings of go-vcr, httprr, vcrpy and Ruby VCR.
//
// A cassette is a txtar archive. It opens with its version and the conversation
// as a person would read it. Then come the exchanges: each request as a delta on
// earlier ones, and each response byte for byte, one stream event per line.
// docs/cassette-format.md describes every line.
package cassette
