model: anthropic/claude-sonnet-4-5
system: Be brief.
turns:
  - prompt: Weather in Oslo and Rome?
    expect:
      calls:
        - weather:
            city: Oslo
        - weather:
            city: Rome
      answer:
        contains: Cold, in ${CITY}.
  - prompt: And now?
    expect:
      calls:
        - weather:
            city: Oslo
      answer:
        contains: No idea.
script:
  - user: Weather in Oslo and Rome?
    think: Two lookups.
    calls:
      - call: weather
        args:
          city: Oslo
      - call: weather
        args:
          city: Rome
  - result: weather
    say: Cold, in $${CITY}.
    times: 1
  - user: And now?
    call: weather
    args:
      city: Oslo
  - result: weather
    say: |-
      No idea.
      Sorry.
tools:
  weather:
    description: Today's weather.
    schema:
      type: object
      properties: {}
    cases:
      - args:
          city: Oslo
        sequence:
          - returns:
              celsius: -3.50
          - error: station down
      - args:
          city: Rome
        returns: sunny
