def pack():
    return [[(i % 6 + 0.5) / 6, (i // 6 + 0.5) / 6, 1 / 12 - 1e-9] for i in range(26)]
