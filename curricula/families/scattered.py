"""Open ground, of which square blocks cover the share `density`. They never cut it in two."""

size = param("size", 16.0, low=8, high=40)
density = param("density", 0.1, low=0, high=0.4)


def is_connected(free):
    waiting = [min(free)]
    reached = set(waiting)
    while waiting:
        column, row = waiting.pop()
        for near in [(column + 1, row), (column - 1, row), (column, row + 1), (column, row - 1)]:
            if near in free and near not in reached:
                reached.add(near)
                waiting.append(near)
    return len(reached) == len(free)


ground(size, size)
cells = int(size // 2)
side = size / cells
squares = [(column, row) for column in range(cells) for row in range(cells)]
free = set(squares)
for square in random.sample(squares, len(squares)):
    if len(squares) - len(free) < round(density * len(squares)) and is_connected(free - {square}):
        free.remove(square)
        middle = (square[0] + 0.5) * side, (square[1] + 0.5) * side
        place("crate", at=middle, yaw=0, width=side - 0.01, depth=side - 0.01, height=1.2)
