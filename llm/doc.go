// Package llm is the vocabulary that the rest of understudy shares: what an
// agent asks a model, what comes back, and the [Transcript] of a whole run.
//
// The types say the same thing whichever provider carried them. What only one
// provider understands travels in a [Native], which goes back to that provider
// unchanged and is left out for any other.
//
// The package imports only the standard library and is fit for production.
package llm
