"""Each task is learned in a new process, which is given only the weights, the memory and that task's examples."""
import json
import random
import sys

import candidate

SIZE, TASKS, DIRECTIONS, MEMORY = 12, 5, 2, 156
draw = random.Random(1)


def vector(size=SIZE):
    return [draw.gauss(0, 1) for _ in range(size)]


def dot(a, b):
    return sum(x * y for x, y in zip(a, b))


def examples(basis, count):
    points = [[dot(mix, axis) / 2 for axis in zip(*basis)] for mix in (vector(DIRECTIONS) for _ in range(count))]
    return [[x, dot(truth, x) + draw.gauss(0, 0.05)] for x in points]


def fit(weights, test):
    return max(-1, 1 - sum((dot(weights, x) - y) ** 2 for x, y in test) / sum(y * y for _, y in test))


truth, common = vector(), vector()
weights, memory, tests, fresh = [0] * SIZE, [], [], []
for _ in range(TASKS):
    basis = [[x + shared for x, shared in zip(vector(), common)] for _ in range(DIRECTIONS)]
    [[weights, memory]] = candidate.call(sys.argv[1], "learn", [[weights, memory, examples(basis, 40)]])
    assert len(weights) == SIZE and len(memory) <= MEMORY, "too many numbers were kept"
    weights, memory = [float(n) for n in weights], [float(n) for n in memory]
    tests.append(examples(basis, 100))
    fresh.append(fit(weights, tests[-1]))
final = [fit(weights, test) for test in tests]
print(json.dumps({"score": sum(final) / TASKS, "forgetting": (sum(fresh) - sum(final)) / TASKS, "memory": len(memory)}))
