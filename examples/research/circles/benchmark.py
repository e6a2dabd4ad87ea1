import itertools
import json
import math
import sys

import candidate

[circles] = candidate.call(sys.argv[1], "pack", [[]])
assert len(circles) == 26, "there must be 26 circles"
gaps = [min(x, y, 1 - x, 1 - y) - r for x, y, r in circles]
assert all(r > 0 for _, _, r in circles) and all(gap >= 0 for gap in gaps), "a circle is empty, or leaves the square"
for a, b in itertools.combinations(circles, 2):
    assert math.dist(a[:2], b[:2]) >= a[2] + b[2], f"{a} overlaps {b}"
radii = [r for _, _, r in circles]
print(json.dumps({"score": sum(radii), "largest": max(radii), "on_walls": sum(gap < 1e-3 for gap in gaps)}))
