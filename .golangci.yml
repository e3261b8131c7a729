version: "2"
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - durationcheck
    - errorlint
    - gocritic
    - intrange
    - misspell
    - nilerr
    - nolintlint
    - revive
    - thelper
    - unconvert
    - usestdlibvars
  settings:
    misspell:
      # OpenAI's own spelling, in an error message that the mock repeats.
      ignore-rules: [preceeding]
    nolintlint:
      require-explanation: true
      require-specific: true
    thelper:
      test: {begin: false, name: false}
      benchmark: {begin: false}
      tb: {begin: false, name: false}
  exclusions:
    rules:
      - path: _test\.go
        linters: [bodyclose]
      # A dialect's methods are documented once, on the interfaces in package wire.
      - path: internal/wire/
        text: exported method
      # The examples print as a program would with fmt.Println, but to a writer that tests can read.
      - path: ^examples/
        text: fmt\.Fprint.* is not checked
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
formatters:
  enable: [gofmt]
