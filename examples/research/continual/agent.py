"""A scripted agent, not a model. It changes only the three constants at the top of the solution."""
import re

from brief import draw, hand_in, parents, step

CONSTANT = re.compile(r"^([A-Z]+) = (\S+)$", re.M)

sources = [dict(CONSTANT.findall(parent)) for parent in parents]
if sources:
    values = {name: float(draw.choice(sources)[name]) for name in sources[0]}
    name, stride = draw.choice(sorted(values)), 0.3 if step == "exploit" else 0.8
    values[name] = values[name] + draw.choice((-1, 1)) if name == "REPLAY" else values[name] * draw.lognormvariate(0, stride)
else:
    values = {"RATE": 10 ** draw.uniform(-3, -0.7), "EPOCHS": draw.randint(1, 10), "REPLAY": draw.randint(0, 4)}
values = {"RATE": round(values["RATE"], 5), "EPOCHS": min(max(round(values["EPOCHS"]), 1), 100), "REPLAY": max(round(values["REPLAY"]), 0)}
with open("solution.py") as solution:
    code = CONSTANT.sub(lambda match: f"{match[1]} = {values[match[1]]}", solution.read())
hand_in(code, values)
