---
http_interactions:
- request:
    method: post
    uri: https://model.test/v1/chat/completions
    body:
      encoding: UTF-8
      string: '{"model":"m","stream":true,"seed":9007199254740993,"stop":"1e5","messages":[{"role":"user","content":"Café?"}]}'
    headers:
      Authorization:
      - Bearer made-up-credential-1
  response:
    status:
      code: 200
    headers:
      Content-Type:
      - text/event-stream
    body:
      encoding: ASCII-8BIT
      string: !binary |-
        ZGF0YTogeyJjaG9pY2VzIjpbeyJpbmRleCI6MCwiZGVsdGEiOnsiY29udGVudCI6IlVzZSBtYWRlLXVwLWNyZWQifX1dfQoKZGF0YTogeyJjaG9pY2VzIjpbeyJpbmRleCI6MCwiZGVsdGEiOnsiY29udGVudCI6ImVudGlhbC0xLiJ9LCJmaW5pc2hfcmVhc29uIjoic3RvcCJ9XX0KCmRhdGE6IFtET05FXQoK
  recorded_at: Thu, 01 Jan 2026 00:00:00 GMT
