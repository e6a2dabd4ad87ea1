def sort(items):
    a = list(items)
    place = 1
    while a and max(a) // place > 0:
        buckets = [[] for _ in range(10)]
        for x in a:
            buckets[x // place % 10].append(x)
        a = [x for bucket in buckets for x in bucket]
        place *= 10
    return a
