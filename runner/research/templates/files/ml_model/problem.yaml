problem:
  name: NAME
  description: |
    Classify points on two noisy, interleaved spirals, with Python's standard library only. The score is the accuracy on
    points that the model was not trained on.
  solution_file: model.py
  solution_interface: |
    def predict(train: list[list[float]], labels: list[int], test: list[list[float]]) -> list[int]:
        """Returns 0 or 1 for each test point."""

evaluator:
  correctness:
    command: python3 -B tests.py {solution}
    timeout: 2m
  benchmark:
    command: python3 -B benchmark.py {solution}  # prints one JSON object with a "score"
    timeout: 5m
    direction: maximize
    target_score: 0.95
  memory: 2GB

archive:
  niches:  # a field of the benchmark's output, or else read from the code
    - {name: architecture, values: [linear, tree, neural, ensemble, other]}
    - {name: complexity, bins: [0, 15, 40, 100]}  # lines of code

evolution:
  adaptive: {algorithm: thompson}
  prompt_sampling: {enabled: true}

loop:
  max_iterations: 50  # each is one call of an agent
  early_stop: {patience: 20}
  # budget: {usd: 10, time: 2h}
