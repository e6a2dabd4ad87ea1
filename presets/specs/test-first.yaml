# Builds one feature, test first:  loopgate run test-first --task "accept trailing commas"

# The only key a spec must have. Both agents read it.
goal: Write a test that fails because the behaviour in the task is missing, then make the change that passes it.

# Asked before the run starts. --task gives the answer.
ask: What behaviour should be added or changed?

# The checker answers each rule with evidence, so write ones that can be verified.
rules:
  - Each behaviour that the task asks for has a new test, which runs the real code and asserts on the outcome.
  - The new tests use the project's own test framework and layout, and its usual test command runs them.
  - The change handles the general case, with no special treatment of the tests' inputs.
  - No existing test is deleted, skipped or loosened, unless the task changes the behaviour it asserts.
  - The diff holds nothing that the task does not need.

autonomy: L2 # L1 proposes, L2 edits, L3 edits and may skip the gate
humanGate: true # only L3 can turn the gate off
maxRounds: 5 # a round is one turn of the maker and one of the checker

# loopgate runs the new tests against the old code, and they must fail there.
redFirst: true

# Commands that loopgate runs after each turn of the maker. Left out, those of .loops/config.yaml apply.
# checks:
#   - {name: tests, run: make test, timeout: 10m}

# A change to a protected path, or outside the scope, is flagged at the gate.
# protect: [migrations]
# scope: [src, tests]
