# Reviews what keeps being put off in this project. Nothing is edited.
#   loopgate run weekly-review
goal: |-
  Write this week's review of what keeps being put off, from the output of `loopgate backlog`.
  Be brief and frank. For each thing, recommend one of: do it, shrink it, or drop it.
rules:
  - Everything in the backlog that is 7 days old or more is in the review, oldest first, with its age as given.
  - Nothing is called put off unless the backlog lists it. If the backlog is empty, the review says only that.
  - A reason for a delay is given only where the backlog or the project shows it, and is otherwise asked for.
  - Each "do" and "shrink" has a first step that takes under an hour. Each "drop" says what is lost.
  - It ends with at most three commitments for next week, each of which can be seen to be done or not.
# loopgate expands this itself: unfinished runs, specs that were given up on, and the vault's open items.
inputs:
  - loopgate backlog
checks:
  - name: this week's commits
    required: false
    run: git log --since=7.days --no-merges --format='%as %h %s'
autonomy: L1
maxRounds: 2
