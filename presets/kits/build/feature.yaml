# The second step of the build kit. The project's own checks must pass.
#   loopgate run feature --task "export orders as CSV"
goal: Build the feature in the task, with its tests and its documentation.
ask: What should be built? Paste the acceptance criteria, if you have them.
rules:
  - Each behaviour in the task works from the entry point that a user would use.
  - Each behaviour has a test that runs the real code and asserts on the outcome.
  - Bad input gives a clear error, and loses no data.
  - No existing test is deleted, skipped or loosened, unless the task changes what it asserts.
  - Documentation that the change outdates is rewritten.
  - The diff holds nothing that the task does not need.
autonomy: L2
maxRounds: 5
