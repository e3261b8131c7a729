# Written by hand in vcrpy's format. The key is made up.
interactions:
- request:
    method: POST
    uri: https://api.openai.com/v1/chat/completions
    headers:
      authorization: [Bearer made-up-0123456789abcdef]
      content-type: [application/json]
    body: '{"model":"gpt-4o","messages":[{"role":"user","content":"Hello"}]}'
  response:
    status: {code: 200, message: OK}
    headers:
      content-type: [application/json]
    body:
      string: '{"id":"chatcmpl-1","object":"chat.completion","choices":[{"index":0,"finish_reason":"stop","message":{"role":"assistant","content":"Hi <b>there</b>\u001b[2J"}}]}'
version: 1
