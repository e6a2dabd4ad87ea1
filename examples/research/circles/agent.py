"""A scripted agent, not a model. It disturbs its parents' circles, and lets them grow and push each other apart."""
import itertools
import math

from brief import draw, hand_in, parents, step


def read(code):
    scope = {}
    exec(code, scope)
    return scope["pack"]()


def relax(circles, pressure):
    for turn in range(500):
        if turn % 20 == 0:
            near = [(a, b) for a, b in itertools.combinations(circles, 2) if math.dist(a[:2], b[:2]) < a[2] + b[2] + 0.08]
        pressure *= 0.991
        for c in circles:
            c[2] = max(c[2] + pressure, 1e-3)
            for axis, way in (0, 1), (1, 1), (0, -1), (1, -1):
                over = (c[2] - (c[axis] if way > 0 else 1 - c[axis])) / 2
                if over > 0:
                    c[axis], c[2] = c[axis] + way * over, c[2] - over / 2
        for a, b in near:
            apart = math.dist(a[:2], b[:2]) or 1e-9
            over = (a[2] + b[2] - apart) / 2
            if over > 0:
                dx, dy = (b[0] - a[0]) / apart * over, (b[1] - a[1]) / apart * over
                a[:], b[:] = (a[0] - dx, a[1] - dy, a[2] - over / 2), (b[0] + dx, b[1] + dy, b[2] - over / 2)


def fit(circles):
    """Gives each circle in turn exactly the room that the others leave it."""
    for c in circles:
        c[:2] = round(c[0], 7), round(c[1], 7)
    for c in circles + circles:
        room = min(c[0], c[1], 1 - c[0], 1 - c[1], *(math.dist(c[:2], o[:2]) - o[2] for o in circles if o is not c))
        c[2] = round(room - 1e-7, 7)


if step == "explore":
    circles = [[draw.random(), draw.random(), 0.05] for _ in range(26)]
elif step == "crossover":
    circles = sorted(read(parents[0]))[:13] + sorted(read(parents[1]))[13:]
else:
    circles = read(parents[0])
if step == "mutate":
    draw.choice(sorted(circles, key=lambda c: c[2])[:5])[:] = draw.random(), draw.random(), 0.03
for c in circles:
    c[0], c[1] = c[0] + draw.gauss(0, 0.004), c[1] + draw.gauss(0, 0.004)
relax(circles, 0.001 if step == "exploit" else 0.008)
fit(circles)
hand_in("def pack():\n    return [\n" + "".join(f"        {c},\n" for c in circles) + "    ]\n", "moved the circles and let them settle")
