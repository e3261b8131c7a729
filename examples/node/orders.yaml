# npm ci
# understudy run orders.yaml -- node agent.mjs                passes
# understudy sweep orders.yaml -- node agent.mjs              fails: a cut stream becomes the answer
# understudy sweep orders.yaml -- node agent.mjs --careful    passes
prompt: How many orders does Ada Lovelace have?
script:
  - user: Ada Lovelace
    call: count_orders
    args: {name: Ada Lovelace}
  - result: count_orders
    say: She has ${result.count} recent orders.
expect:
  calls:
    - count_orders: {name: Ada Lovelace}
  answer: {contains: 3 recent orders}
