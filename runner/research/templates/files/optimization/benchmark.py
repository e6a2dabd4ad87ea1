import json
import math
import random
import sys

import candidate


def lengths(path, maps):
    tours = candidate.call(path, "tour", [[cities] for cities in maps])
    assert len(tours) == len(maps)
    for cities, tour in zip(maps, tours):
        assert sorted(tour) == list(range(len(cities))), "the tour must visit each city once"
        yield sum(math.dist(cities[a], cities[b]) for a, b in zip(tour, tour[1:] + tour[:1]))


if __name__ == "__main__":
    draw = random.Random(1)
    found = list(lengths(sys.argv[1], [[[draw.random(), draw.random()] for _ in range(60)] for _ in range(5)]))
    print(json.dumps({"score": sum(found) / len(found), "lengths": [round(length, 3) for length in found]}))
