# yaml-language-server: $schema=../../docs/scenario.schema.json
description: Two turns, in which a tool fails once and the model tries again.
model: openai/gpt-4o
system: You are a shop's assistant. Ask before you refund.
turns:
  - prompt: Order A-17 arrived broken.
    expect:
      never: refund
      answer: {contains: Shall I refund}
  - prompt: Yes, please.
    expect:
      calls:
        - {call: refund, fails: busy}
        - {call: refund, succeeds: true}
script:
  - user: broken
    call: find_order
    args: {id: A-17}
  - result: find_order
    say: Shall I refund ${result.total} EUR?
  - user: Yes, please
    call: refund
    args: {payment: P-204}
  - error: refund
    call: refund
    args:
      payment: ${args.payment}
  - result: refund
    say: Done. Your reference is ${result.reference}.
tools:
  find_order:
    cases:
      - args: {id: A-17}
        returns: {total: 24.50, payment: P-204}
    error: no such order
  refund:
    description: Pays a payment back.
    schema:
      type: object
      properties: {payment: {type: string}}
      required: [payment]
    sequence:
      - error: the bank is busy
      - returns: {reference: R-9}
expect:
  calls_include:
    - refund: {payment: {$from_result: find_order.payment}}
  answer: Done. Your reference is R-9.
