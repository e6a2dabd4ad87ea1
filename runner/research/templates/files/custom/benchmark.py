import itertools
import json
import math
import sys

import candidate


def points(path, count):
    [found] = candidate.call(path, "solve", [[count]])
    assert len(found) == count, f"expected {count} points"
    assert all(0 <= x <= 1 and 0 <= y <= 1 for x, y in found), "a point is outside the square"
    return found


if __name__ == "__main__":
    found = points(sys.argv[1], 12)
    closest = min(math.dist(a, b) for a, b in itertools.combinations(found, 2))
    print(json.dumps({"score": closest, "on_edge": sum(min(x, y, 1 - x, 1 - y) < 1e-6 for x, y in found)}))
