# yaml-language-server: $schema=../../docs/scenario.schema.json
description: The provider is overloaded, then breaks off; the answer still arrives whole.
stream: true
prompt: When do you open?
script:
  - user: open
    say: We open at nine on weekdays, and at ten on Saturdays.
    fail_once:
      - overload
      - {fault: cut, after: 5}
expect:
  answer: We open at nine on weekdays, and at ten on Saturdays.
  max_steps: 3
