prompt: What is 2 + 3?
script:
  - user: 2 + 3
    call: add
    args: {a: 2, b: 3}
  - result: add
    say: It is ${result}.
tools:
  add: {returns: 5}
expect:
  calls:
    - add: {a: 2, b: 3}
  answer: It is 5.
