def multiply(x, y):
    (a, b), (c, d) = x
    (e, f), (g, h) = y
    s1 = c + d
    s2 = s1 - a
    s3 = a - c
    s4 = b - s2
    t1 = f - e
    t2 = h - t1
    t3 = h - f
    t4 = t2 - g
    p1 = a * e
    p2 = b * g
    p3 = s4 * h
    p4 = d * t4
    p5 = s1 * t1
    p6 = s2 * t2
    p7 = s3 * t3
    u2 = p1 + p6
    u3 = u2 + p7
    u4 = u2 + p5
    return [[p1 + p2, u4 + p3], [u3 - p4, u3 + p5]]
