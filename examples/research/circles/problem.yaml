problem:
  name: circles
  description: |
    Pack 26 circles in the unit square, with no overlap, so that the sum of their radii is as large as possible.
    The published record is 2.635.
  solution_interface: |
    def pack() -> list[list[float]]:
        """Returns [x, y, radius] for each circle."""

evaluator:
  correctness: {command: "python3 -B benchmark.py {solution}", timeout: 2m}
  benchmark:
    command: python3 -B benchmark.py {solution}
    timeout: 2m
    target_score: 2.635

archive:
  niches:
    - {name: largest, bins: [0, 0.12, 0.14, 0.16, 0.2]}  # radius
    - {name: on_walls, bins: [0, 14, 16, 18]}

evolution:
  adaptive: {algorithm: thompson}
  prompt_sampling: {enabled: true}

loop:
  max_iterations: 40
