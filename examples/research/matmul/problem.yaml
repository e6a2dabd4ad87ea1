problem:
  name: matmul
  description: |
    Multiply two 2x2 matrices with as few multiplications as possible. Entries may only be added, subtracted, negated
    and multiplied, and they do not commute. The naive way takes 8. Strassen's 7 is proven to be the least.
  solution_interface: |
    def multiply(a, b):
        """Each matrix is [[x00, x01], [x10, x11]]."""

evaluator:
  correctness: {command: "python3 -B benchmark.py {solution}", timeout: 30s}
  benchmark:
    command: python3 -B benchmark.py {solution}
    timeout: 30s
    direction: minimize
    baseline_score: 8
    target_score: 7
  novelty:
    known_algorithms:
      definitions:  # by what was counted, so no way of writing them down hides them
        - {name: naive, penalty: 0.3, metrics: {multiplications: 8, additions: 4}}
        - {name: strassen, description: any scheme with 7 products, penalty: 0.5, metrics: {multiplications: 7}}

archive:
  niches:
    - {name: additions, bins: [0, 8, 16, 24, 32]}

loop:
  max_iterations: 60
