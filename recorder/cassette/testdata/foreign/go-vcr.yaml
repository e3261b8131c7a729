---
version: 2
interactions:
- id: 0
  request:
    body: '{"model":"m","stream":true,"seed":9007199254740993,"stop":"1e5","messages":[{"role":"user","content":"Café?"}]}'
    headers:
      Authorization:
      - Bearer made-up-credential-1
    url: https://model.test/v1/chat/completions
    method: POST
  response:
    body: |+
      data: {"choices":[{"index":0,"delta":{"content":"Use made-up-cred"}}]}

      data: {"choices":[{"index":0,"delta":{"content":"ential-1."},"finish_reason":"stop"}]}

      data: [DONE]

    headers:
      Content-Type:
      - text/event-stream
    code: 200
