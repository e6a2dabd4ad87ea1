"""What the examples' scripted agents read from their prompt."""
import os
import random
import re
import sys

prompt = sys.stdin.read()
step = re.search(r"^## Your step: (\w+)", prompt, re.M).group(1)
parents = re.findall(r"^### Parent \d.*?\n\n```\n(.*?)\n```", prompt, re.M | re.S)
draw = random.Random(prompt + os.environ["LOOPGATE_ROUND"])


def hand_in(code, remark):
    with open("solution.py", "w") as solution:
        solution.write(code)
    print(f"Scripted {step}: {remark}")
