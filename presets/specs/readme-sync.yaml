# Compares the README with the project. Nothing is edited: the proposal is the result.

# The only key a spec must have. Both agents read it.
goal: Propose the README changes that would make it match the project's real commands.

# The checker answers each rule with evidence, so write ones that can be verified.
rules:
  - Every command, flag, path and version in the README is compared with the file that defines it.
  - Each proposed change quotes the current text, gives its replacement, and cites the file that proves it.
  - Every command in the proposed text exists in this project, spelled exactly so.
  - The project's install, build, run and test commands, where it has them, are in the README or the proposal.
  - Text that is already correct is left alone. If all of it is, the result says so and lists what was compared.

# Where the agents should look: paths, globs, URLs or plain notes.
inputs:
  - README*
  - The build files, package manifests, scripts and CI workflows that define the commands

autonomy: L1 # L1 proposes, L2 edits, L3 edits and may skip the gate
humanGate: true # only L3 can turn the gate off
maxRounds: 4 # a round is one turn of the maker and one of the checker

# To have the edits made, set autonomy to L2. A change outside the scope is then flagged.
# scope: [README.md, docs]
