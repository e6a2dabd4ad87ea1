import math


def predict(train, labels, test):
    centres = []
    for label in (0, 1):
        points = [p for p, given in zip(train, labels) if given == label]
        centres.append([sum(axis) / len(points) for axis in zip(*points)])
    return [min((0, 1), key=lambda label: math.dist(p, centres[label])) for p in test]
