def pack(sizes, capacity):
    bins, current, room = [], 0, capacity
    for size in sizes:
        if size > room:
            current, room = current + 1, capacity
        bins.append(current)
        room -= size
    return bins
