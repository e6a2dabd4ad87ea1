goal: Report which dependencies are outdated, and which of those are safe to bump
rules:
  - Every dependency in requirements.txt is accounted for
  - Safe bumps are listed apart from major ones. Below 1.0, a minor bump counts as major
autonomy: L1
maxRounds: 3
maker: scripted-maker
checker: scripted-checker
checks:
  # Stands in for `pip list --outdated`, so that the example needs no network.
  - {name: outdated, run: cat outdated.txt, required: false}
