"""A scripted agent, not a model. It knows no algorithm but the naive one.

It takes a random walk in the flip graph (Kauers and Moosbauer): two products that share a factor can trade terms
without changing their sum, and now and then one of them comes to nothing.
"""
import ast
import itertools
import re

from brief import draw, hand_in, parents

CELLS = ["00", "01", "10", "11"]
FLIPS = 1000  # a walk from the naive scheme usually needs several thousand to lose a product


def unit(cell):
    return [int(cell == other) for other in CELLS]


def flip(scheme):
    pairs = [(p, q, m, sign) for p, q in itertools.permutations(scheme, 2) for m in range(3) for sign in (1, -1)
             if p[m] == [sign * n for n in q[m]]]
    if not pairs:
        return scheme
    p, q, shared, sign = draw.choice(pairs)
    x, y = draw.sample([m for m in range(3) if m != shared], 2)
    way = draw.choice((1, -1))
    new_p = [m + way * sign * n for m, n in zip(p[x], q[x])]
    new_q = [n - way * m for m, n in zip(p[y], q[y])]
    if max(map(abs, new_p + new_q)) <= 1:
        p[x], q[y] = new_p, new_q
    return [product for product in scheme if all(any(factor) for factor in product)]


def total(weights, names):
    terms = sorted(((n, name) for n, name in zip(weights, names) if n), key=lambda term: -term[0])
    return " ".join(f"{'+' if n > 0 else '-'} {name}" for n, name in terms).removeprefix("+ ")


found = re.search(r"^# scheme: (.*)", parents[0], re.M) if parents else None
if found:
    scheme = ast.literal_eval(found.group(1))
else:
    scheme = [[unit(i + k), unit(k + j), unit(i + j)] for i, j, k in itertools.product("01", repeat=3)]
for _ in range(FLIPS):
    scheme = flip(scheme)

names = [f"m{n + 1}" for n in range(len(scheme))]
lines = [f"# scheme: {scheme}", "def multiply(a, b):", "    (a00, a01), (a10, a11) = a", "    (b00, b01), (b10, b11) = b"]
for name, (u, v, _) in zip(names, scheme):
    lines.append(f"    {name} = ({total(u, ['a' + c for c in CELLS])}) * ({total(v, ['b' + c for c in CELLS])})")
sums = [total([w[cell] for _, _, w in scheme], names) for cell in range(4)]
lines.append("    return [[{}, {}], [{}, {}]]".format(*sums))
hand_in("\n".join(lines) + "\n", f"{FLIPS} random flips leave {len(scheme)} products")
