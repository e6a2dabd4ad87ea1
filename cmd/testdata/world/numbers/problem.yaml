problem: {name: numbers, description: Print a small number., solution_file: solution.sh}
evaluator:
  correctness: {command: "sh tests.sh {solution}"}
  benchmark: {command: "sh bench.sh {solution}", direction: minimize, target_score: 2}
archive:
  niches: [{name: parity, values: [even, odd]}]
