import sys

from benchmark import lengths

assert list(lengths(sys.argv[1], [[[0, 0], [3, 0], [3, 4]]])) == [12]
