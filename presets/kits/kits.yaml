version: 1
kits:
  - name: build
    description: Design a feature, build it, and check that it can ship
    specs: [build/design.yaml, build/feature.yaml, build/ship-check.yaml]
    commands: [build/build.md]
  - name: grow
    description: Release notes and launch copy, true to the code
    specs: [grow/release-notes.yaml, grow/launch-copy.yaml]
    commands: [grow/launch.md]
  - name: accountability
    description: A weekly review of what keeps being put off
    specs: [accountability/weekly-review.yaml]
    commands: [accountability/week.md]
