problem:
  name: NAME
  description: |
    Place 12 points in the unit square so that the closest two are as far apart as possible. The score is that distance.
  solution_file: solution.py
  solution_interface: |
    def solve(count: int) -> list[list[float]]:
        """Returns the points, each as [x, y]."""

evaluator:
  correctness:
    command: python3 -B tests.py {solution}
    timeout: 2m
  benchmark:
    command: python3 -B benchmark.py {solution}  # prints one JSON object with a "score"
    timeout: 5m
    direction: maximize
    target_score: 0.38
  memory: 2GB

archive:
  niches:  # a field of the benchmark's output, or else read from the code
    - {name: on_edge, bins: [0, 4, 8]}
    - {name: complexity, bins: [0, 15, 40, 100]}  # lines of code

evolution:
  adaptive: {algorithm: thompson}
  prompt_sampling: {enabled: true}

loop:
  max_iterations: 50  # each is one call of an agent
  early_stop: {patience: 20}
  # budget: {usd: 10, time: 2h}
