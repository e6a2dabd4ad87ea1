import sys

from benchmark import bins_used

assert bins_used(sys.argv[1], [[], [100], [60, 60, 60]]) == 4
