"""Open ground, of which square blocks cover the share `density`."""

size = param("size", 16.0, low=8, high=48)
density = param("density", 0.1, low=0, high=0.4)

ground(size, size)
cells = int(size // 2)
side = size / cells
squares = [(column, row) for column in range(cells) for row in range(cells)]
for column, row in random.sample(squares, round(density * len(squares))):
    place(
        "crate", at=((column + 0.5) * side, (row + 0.5) * side), yaw=0, width=side - 0.01, depth=side - 0.01, height=1.2
    )
