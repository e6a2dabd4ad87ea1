# Reports outdated dependencies. Nothing is edited or installed: the report is the result.

# The only key a spec must have. Both agents read it.
goal: Report which of the project's dependencies are outdated, and which of those are safe to bump.

# The checker answers each rule with evidence, so write ones that can be verified.
rules:
  - Every direct dependency in every manifest is accounted for as current, outdated or not checked.
  - Each outdated one gives the version in use, which matches the manifest or lock file, and the newest release.
  - Each newest release names the command output or page it came from. One that could not be looked up is marked not checked, never guessed.
  - Safe bumps (patch and minor) are listed apart from major ones. Below 1.0, a minor bump counts as major.
  - Each major bump names the files here that use the dependency, and says what breaks or that this is unknown.
  - The safe bumps come with the command that applies them, for the package manager this project uses.

# Where the agents should look: paths, globs, URLs or plain notes.
inputs:
  - The package manifests and lock files, in every language the project uses

autonomy: L1 # L1 proposes, L2 edits, L3 edits and may skip the gate
humanGate: true # only L3 can turn the gate off
maxRounds: 3 # a round is one turn of the maker and one of the checker

# Read-only agents may have no network. At L1 loopgate runs the checks and shows both agents
# the output, so a check is the way to bring in version data. Keep the line that fits:
# checks:
#   - {name: go, run: go list -m -u all, required: false}
#   - {name: npm, run: npm outdated, required: false}
#   - {name: pip, run: pip list --outdated, required: false}
