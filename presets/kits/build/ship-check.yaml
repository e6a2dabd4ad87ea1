# The last step of the build kit, on a branch with commits. Nothing is edited.
#   loopgate run ship-check
goal: |-
  Say whether this branch is safe to release, and what releasing it takes.
  The report is what gets judged: an accurate "hold" passes.
rules:
  - Each change to stored data, configuration, a public interface or a dependency is listed with its file.
  - Each of those says what an existing user must do, or that they need do nothing.
  - It says how to go back to the last release, and names whatever cannot be taken back.
  - Each secret, debugging aid or unfinished part in the diff is reported with its file and line.
  - It ends with ship or hold, in agreement with its findings and with the checks.
inputs:
  - git diff {base}...HEAD
autonomy: L1
maxRounds: 2
