def tour(cities):
    return sorted(range(len(cities)), key=lambda i: cities[i])
