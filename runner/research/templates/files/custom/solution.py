def solve(count):
    return [[i / count, i / count] for i in range(count)]
