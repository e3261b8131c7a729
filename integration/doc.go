// Package integration tests understudy against the providers' own SDKs. It is
// a module apart, so that understudy itself requires none of them.
package integration
