# The first step of the build kit. Nothing is edited: the design is the result, saved in .loops/output.
#   loopgate run design --task "export orders as CSV"
goal: Design the smallest change that gives what the task asks for, so that someone else could build it.
ask: What should be built?
rules:
  - It says who needs this, what they do today, and what is left out on purpose.
  - Each file and function that it names as existing does exist, and does what the design says.
  - It compares the chosen way with one real alternative, and says why that lost.
  - Each acceptance criterion gives an input and the outcome, so that a test could assert it.
  - It covers bad input, and any stored data or caller that the change could break.
  - What only the user can decide is listed as a question, not assumed.
autonomy: L1
maxRounds: 3
