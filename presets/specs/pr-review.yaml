# Reviews the current branch. Nothing is edited: the review is the result.

# The only key a spec must have. Both agents read it.
goal: |-
  Review the changes on this branch and recommend whether to merge them.
  The result is the review itself, and the review is what gets judged: an accurate review
  that rejects a bad branch passes, and a review that misses or invents a defect fails.

# The checker answers each rule with evidence, so write ones that can be verified.
rules:
  - Every finding gives a file and line, and the code there does what the finding says.
  - Every blocker gives the input or situation that goes wrong, and a fix.
  - Blockers (wrong behaviour, security, data loss, broken callers) are told apart from nits.
  - No blocker in the diff goes unreported, including a failing check that the branch caused.
  - Findings concern what the branch changes or breaks, not faults that were there before.
  - The review gives one recommendation, merge or request changes, that agrees with its findings.

# Paths, globs, URLs and notes. loopgate expands a git diff itself, without a shell.
# {base} is the repository's default branch, or the value of --base.
inputs:
  - git diff {base}...HEAD

autonomy: L1 # L1 proposes, L2 edits, L3 edits and may skip the gate
humanGate: true # only L3 can turn the gate off
maxRounds: 2 # a round is one turn of the maker and one of the checker

# Two different agents miss different things. --maker and --checker override these.
# maker: claude:opus
# checker: gemini
