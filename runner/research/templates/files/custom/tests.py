import sys

from benchmark import points

points(sys.argv[1], 12)
