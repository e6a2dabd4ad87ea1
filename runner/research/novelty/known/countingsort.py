def sort(a):
    if not a:
        return []
    low = min(a)
    counts = [0] * (max(a) - low + 1)
    for x in a:
        counts[x - low] += 1
    result = []
    for i, count in enumerate(counts):
        result.extend([i + low] * count)
    return result
