def sort(a):
    if len(a) <= 1:
        return list(a)
    middle = len(a) // 2
    left = sort(a[:middle])
    right = sort(a[middle:])
    merged = []
    i = j = 0
    while i < len(left) and j < len(right):
        if left[i] <= right[j]:
            merged.append(left[i])
            i += 1
        else:
            merged.append(right[j])
            j += 1
    return merged + left[i:] + right[j:]
