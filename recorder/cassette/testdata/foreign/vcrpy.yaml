interactions:
- request:
    headers:
      authorization:
      - !!binary |
        QmVhcmVyIG1hZGUtdXAtY3JlZGVudGlhbC0x
    method: POST
    parsed_body:
      model: m
      stream: true
      seed: 9007199254740993
      stop: 1e5
      messages:
      - role: user
        content: "Caf\xE9?"
    uri: https://model.test/v1/chat/completions
  response:
    body:
      string: |+
        data: {"choices":[{"index":0,"delta":{"content":"Use made-up-cred"}}]}

        data: {"choices":[{"index":0,"delta":{"content":"ential-1."},"finish_reason":"stop"}]}

        data: [DONE]

    headers: {}
    status:
      code: 200
      message: OK
version: 1
