problem:
  name: NAME
  description: |
    Pack items into as few bins as possible. The score is the share of the used bins' room that is filled.
  solution_file: solution.py
  solution_interface: |
    def pack(sizes: list[int], capacity: int) -> list[int]:
        """Returns the number of the bin for each item."""

evaluator:
  correctness:
    command: python3 -B tests.py {solution}
    timeout: 2m
  benchmark:
    command: python3 -B benchmark.py {solution}  # prints one JSON object with a "score"
    timeout: 5m
    direction: maximize
    target_score: 0.99
  memory: 2GB

archive:
  niches:  # a field of the benchmark's output, or else read from the code
    - {name: approach, values: [greedy, dynamic, divide_conquer, heuristic, other]}
    - {name: complexity, bins: [0, 15, 40, 100]}  # lines of code

evolution:
  adaptive: {algorithm: thompson}
  prompt_sampling: {enabled: true}

loop:
  max_iterations: 50  # each is one call of an agent
  early_stop: {patience: 20}
  # budget: {usd: 10, time: 2h}
