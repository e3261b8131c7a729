// Package stress holds only tests. They take the mock and the recorder together
// to the sizes and the concurrency that the manual promises.
package stress
