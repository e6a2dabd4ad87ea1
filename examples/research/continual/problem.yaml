problem:
  name: continual
  description: |
    A linear model with 12 weights meets five regression tasks, one after another. Each task's inputs vary in only a few
    directions, so fitting it can undo the earlier ones. Between tasks, nothing is kept but the weights and a memory of
    at most 156 numbers, too few for the examples. The score is the mean R² on new examples of all five, after the last.
  solution_interface: |
    def learn(weights, memory, examples):
        """Each example is [inputs, output]. Memory starts empty. Returns [weights, memory]."""

evaluator:
  correctness: {command: "python3 -B benchmark.py {solution}", timeout: 1m}
  benchmark:
    command: python3 -B benchmark.py {solution}
    timeout: 1m
    target_score: 0.95

archive:
  niches:
    - {name: memory, bins: [0, 1, 40, 100]}  # numbers kept
    - {name: forgetting, bins: [0, 0.1, 0.3, 0.6]}

evolution:
  adaptive: {algorithm: ucb1}

loop:
  max_iterations: 30
