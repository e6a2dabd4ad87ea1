# Drafts an announcement. Nothing is edited or posted. Your voice and taste profiles apply, if you have them.
#   loopgate run launch-copy --task "CSV export, for shop owners"
goal: |-
  Write launch copy for what the task names: a headline, a post of at most 280 characters,
  and an announcement of at most 200 words.
ask: What is being launched, and for whom?
rules:
  - The first sentence of each piece says what the reader can now do.
  - Each piece is within its length, and the announcement ends with one step that the reader can take.
  - A table after the copy gives each factual claim, and the file in this project that proves it.
  - No figure, quotation, customer, comparison or link is invented.
  - Each command in the copy exists in this project, spelled exactly so.
inputs:
  - README*
  - The documentation and the code of what is being launched
checks: []
autonomy: L1
maxRounds: 3
