"""A maze. With `loops` at 0 there is exactly one way between any two cells."""

width = param("width", 12.0, low=3, high=100)
depth = param("depth", 12.0, low=3, high=100)
corridor = param("corridor", 2.0, low=0.8, high=5)
loops = param("loops", 0.15, low=0, high=1)

ground(width, depth)
material, floor, thickness = random.choice(
    [("leaves", "gravel", 0.2), ("brick", "paving", 0.15), ("stone", "grass", 0.2), ("plain", "planks", 0.1)]
)
style(ground=floor)
columns, rows = max(2, round(width / corridor)), max(2, round(depth / corridor))
joined = {(x, y): (x, y) for x in range(columns) for y in range(rows)}


def root(cell):
    while joined[cell] != cell:
        cell = joined[cell]
    return cell


def divide(start, end):
    ends = [(x * width / columns, y * depth / rows) for x, y in (start, end)]
    wall(ends[0], ends[1], height=1.4, thickness=min(thickness, corridor / 8), material=material)


# Take the walls between cells in a random order, and leave out each one that would part two cells for good.
between = [((x, y), other) for x, y in joined for other in ((x + 1, y), (x, y + 1)) if other in joined]
random.shuffle(between)
for a, b in between:
    if root(a) != root(b):
        joined[root(a)] = root(b)
    elif random.random() >= loops:
        divide(b, (a[0] + 1, a[1] + 1))
for start in ((0, 0), (columns, rows)):
    divide(start, (columns, 0))
    divide(start, (0, rows))
