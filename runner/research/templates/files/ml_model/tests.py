import sys

from benchmark import accuracy

train = [[side * 5 + i / 10, side * 5] for side in (-1, 1) for i in range(20)]
assert accuracy(sys.argv[1], train, [0] * 20 + [1] * 20, [[-4, -5], [6, 5]], [0, 1]) == 1, "two far clusters were mixed up"
