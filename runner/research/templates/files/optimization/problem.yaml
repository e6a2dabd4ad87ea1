problem:
  name: NAME
  description: |
    Find a short round trip through 60 cities in the unit square, in a few seconds. The score is the mean length over
    five maps.
  solution_file: optimizer.py
  solution_interface: |
    def tour(cities: list[list[float]]) -> list[int]:
        """Returns the index of each city once, in the order of the visit."""

evaluator:
  correctness:
    command: python3 -B tests.py {solution}
    timeout: 2m
  benchmark:
    command: python3 -B benchmark.py {solution}  # prints one JSON object with a "score"
    timeout: 5m
    direction: minimize
    target_score: 6.3
  memory: 2GB

archive:
  niches:  # a field of the benchmark's output, or else read from the code
    - {name: method, values: [greedy, annealing, evolutionary, local_search, other]}
    - {name: complexity, bins: [0, 15, 40, 100]}  # lines of code

evolution:
  adaptive: {algorithm: thompson}
  prompt_sampling: {enabled: true}

loop:
  max_iterations: 50  # each is one call of an agent
  early_stop: {patience: 20}
  # budget: {usd: 10, time: 2h}
