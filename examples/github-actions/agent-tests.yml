# Copy to .github/workflows/. Pull requests replay the cassettes with no keys, and
# a nightly job runs the same tests against the real provider.
name: agent tests

on:
  pull_request:
  schedule:
    - cron: "17 3 * * *"

permissions:
  contents: read

jobs:
  replay:
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - run: go test ./...

  live:
    if: github.event_name == 'schedule'
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      # Without -count=1, last night's pass would come from the test cache.
      - run: go test -count=1 ./...
        env:
          UNDERSTUDY_RECORD: live
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
