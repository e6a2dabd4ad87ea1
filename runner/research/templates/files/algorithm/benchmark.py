import collections
import json
import random
import sys

import candidate

CAPACITY = 100


def bins_used(path, cases):
    answers = candidate.call(path, "pack", [[sizes, CAPACITY] for sizes in cases])
    assert len(answers) == len(cases)
    used = 0
    for sizes, bins in zip(cases, answers):
        assert len(bins) == len(sizes) and all(type(b) is int for b in bins), "every item needs the number of one bin"
        loads = collections.Counter()
        for size, b in zip(sizes, bins):
            loads[b] += size
        assert all(load <= CAPACITY for load in loads.values()), "a bin is overfull"
        used += len(loads)
    return used


if __name__ == "__main__":
    draw = random.Random(1)
    cases = [[draw.randint(15, 60) for _ in range(120)] for _ in range(10)]
    used = bins_used(sys.argv[1], cases)
    print(json.dumps({"score": sum(map(sum, cases)) / (used * CAPACITY), "bins": used}))
