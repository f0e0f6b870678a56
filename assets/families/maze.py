"""A maze. With `loops` at 0 there is exactly one way between any two cells."""

cells = param("cells", 6, low=2, high=30)
corridor = param("corridor", 1.8, low=0.7, high=5)
loops = param("loops", 0.15, low=0, high=1)

ground(cells * corridor, cells * corridor)

# Take the walls between cells in a random order, and leave out each one that joins two separate parts.
part = {(x, y): (x, y) for x in range(cells) for y in range(cells)}
between = [((x, y), (x + dx, y + dy)) for x, y in part for dx, dy in ((1, 0), (0, 1))]
between = [(a, b) for a, b in between if b in part]
random.shuffle(between)


def root(cell):
    while part[cell] != cell:
        cell = part[cell]
    return cell


for a, b in between:
    if root(a) != root(b):
        part[root(a)] = root(b)
    elif random.random() >= loops:
        start, end = (b[0] * corridor, b[1] * corridor), ((a[0] + 1) * corridor, (a[1] + 1) * corridor)
        wall(start, end, height=1.4)
