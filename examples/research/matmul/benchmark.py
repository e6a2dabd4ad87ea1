"""Counts multiplications by running the solution on symbols.

The child process only lists the operations that were done. They are replayed here, so a forged list is either wrong or
a real algorithm.
"""
import collections
import json
import runpy
import sys

import candidate

INPUTS = [f"{matrix}{i}{j}" for matrix in "ab" for i in range(2) for j in range(2)]


def trace(path):
    steps = []

    class Entry:
        def __init__(self, index):
            self.index = index

        def do(self, operator, other):
            steps.append([operator, self.index, other.index])
            return Entry(len(INPUTS) + len(steps) - 1)

        def __add__(self, other):
            return self if other == 0 else self.do("+", other)

        def __sub__(self, other):
            return self.do("-", other)

        def __mul__(self, other):
            return self.do("*", other)

        def __neg__(self):
            return self.do("neg", self)

        __radd__ = __add__

    a, b = ([[Entry(4 * m + 2 * i + j) for j in range(2)] for i in range(2)] for m in range(2))
    product = runpy.run_path(path)["multiply"](a, b)
    return {"steps": steps, "result": [entry.index for row in product for entry in row]}


def replay(steps):
    """Each value is a polynomial in entries that do not commute: {("a00", "b01"): 1, ...}."""
    values = [{(name,): 1} for name in INPUTS]
    for operator, left, right in steps:
        x, y, value = values[left], values[right], collections.Counter()
        if operator == "*":
            for p in x:
                for q in y:
                    value[p + q] += x[p] * y[q]
        else:
            for sign, terms in {"+": [(1, x), (1, y)], "-": [(1, x), (-1, y)], "neg": [(-1, x)]}[operator]:
                value.update({term: sign * n for term, n in terms.items()})
        values.append({term: n for term, n in value.items() if n})
    return values


if sys.argv[1] == "--trace":
    candidate.serve(trace)
else:
    done = candidate.ask([__file__, "--trace"], sys.argv[1])
    values = replay(done["steps"])
    wanted = [{(f"a{i}{k}", f"b{k}{j}"): 1 for k in range(2)} for i in range(2) for j in range(2)]
    assert [values[index] for index in done["result"]] == wanted, "the result is not the product"
    count = collections.Counter(step[0] for step in done["steps"])
    print(json.dumps({"score": count["*"], "multiplications": count["*"], "additions": count["+"] + count["-"]}))
