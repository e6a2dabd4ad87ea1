# Fixes one bug at its cause:  loopgate run bug-hunt --task "an empty file crashes the import"

# The only key a spec must have. Both agents read it.
goal: Reproduce the bug in the task with a test, cut that down to the smallest case, fix the bug and name its cause.

# Asked before the run starts. --task gives the answer.
ask: What is the bug? Say what you did, what you expected and what happened.

# The checker answers each rule with evidence, so write ones that can be verified.
rules:
  - A new test reproduces the reported symptom on the real code, and the project's usual test command runs it.
  - That test holds only the input and steps needed to trigger the bug.
  - The final message names the cause, with its file and function, and explains how it led to the symptom.
  - The fix removes that cause. It does not swallow the error or treat the test's input as a special case.
  - No existing test is deleted, skipped or loosened, unless it asserted the buggy behaviour.
  - The diff holds the fix and its tests, with no debugging output or unrelated clean-up.

autonomy: L2 # L1 proposes, L2 edits, L3 edits and may skip the gate
humanGate: true # only L3 can turn the gate off
maxRounds: 6 # a round is one turn of the maker and one of the checker

# loopgate runs the new tests against the old code, and they must fail there.
redFirst: true

# Commands that loopgate runs after each turn of the maker. Left out, those of .loops/config.yaml apply.
# checks:
#   - {name: tests, run: make test, timeout: 10m}

# A cap on the whole run, and the longest that one agent call may take or stay silent.
# budget: {usd: 5, time: 2h}
# timeouts: {phase: 45m, idle: 10m}
