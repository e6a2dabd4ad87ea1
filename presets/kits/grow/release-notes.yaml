# Writes the notes for the next release from the commits since the last tag. Nothing is edited.
#   loopgate run release-notes
goal: Write the release notes for the commits that the "commits" check lists, for people who use this project.
rules:
  - Each change that a user would notice is in the notes, and nothing else is.
  - Each entry says what the user can now do, or what no longer goes wrong, and ends with its commit ids.
  - Each entry is true of the code, not only of the commit's subject.
  - Breaking changes come first, each with what the user must do.
  - No version, date, figure or name is invented. If no commit is listed, the notes say only that.
# At L1, both agents are shown what an optional check prints.
checks:
  - name: commits
    required: false
    run: |-
      tag=$(git describe --tags --abbrev=0 2>/dev/null)
      echo "Since ${tag:-the first commit}:"
      git log --no-merges --format='%h %s' "${tag:+$tag..}HEAD" --
autonomy: L1
maxRounds: 3
