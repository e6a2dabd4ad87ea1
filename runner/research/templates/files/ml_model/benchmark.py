import json
import math
import random
import sys

import candidate


def spirals(draw, count):
    labels = [draw.randrange(2) for _ in range(count)]
    points = []
    for label in labels:
        radius = draw.uniform(1, 9)
        angle = radius + label * math.pi
        points.append([radius * math.cos(angle) + draw.gauss(0, 0.6), radius * math.sin(angle) + draw.gauss(0, 0.6)])
    return points, labels


def accuracy(path, train, labels, test, truth):
    [answers] = candidate.call(path, "predict", [[train, labels, test]])
    assert len(answers) == len(test) and set(answers) <= {0, 1}, "predict must give 0 or 1 for each point"
    return sum(answer == label for answer, label in zip(answers, truth)) / len(test)


if __name__ == "__main__":
    draw = random.Random(1)
    print(json.dumps({"score": accuracy(sys.argv[1], *spirals(draw, 200), *spirals(draw, 500))}))
