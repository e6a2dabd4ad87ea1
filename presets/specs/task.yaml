# Does one task of any kind, such as a refactor, a fix or a page of docs:  loopgate run "rename isError to isErr"

# The only key a spec must have. Both agents read it.
goal: Do what the task asks, all of it and nothing else.

# Asked before the run starts. The text after `run`, or --task, gives the answer.
ask: What should be done?

# The checker answers each rule with evidence, so write ones that can be verified.
rules:
  - Everything that the task asks for is done, in every place that it applies.
  - Where the task changes what the code does and the project has tests for such code, a test covers the change. A refactor or a change to documents needs no new test.
  - Behaviour that the task does not mention stays as it was.
  - No existing test is deleted, skipped or loosened, unless the task calls for that.
  - The diff follows the project's conventions, and holds nothing that the task does not need.

autonomy: L2 # L1 proposes, L2 edits, L3 edits and may skip the gate
humanGate: true # only L3 can turn the gate off
maxRounds: 4 # a round is one turn of the maker and one of the checker

# Commands that loopgate runs after each turn of the maker. Left out, those of .loops/config.yaml apply.
# checks:
#   - {name: tests, run: make test, timeout: 10m}
