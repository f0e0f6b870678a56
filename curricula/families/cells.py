"""Square cells, each open or filled: rooms with narrow doors, scattered blocks, or rows of long shelves."""

kind = param("kind", "rooms", choices=["rooms", "blocks", "shelves"])
cells = param("cells", 20, low=8, high=48)
cell = param("cell", 1.0, low=0.7, high=2)
tightness = param("tightness", 0.5, low=0, high=1)

filled = set()
if kind == "blocks":
    filled = {(x, y) for x in range(cells) for y in range(cells) if random.random() < 0.08 + 0.24 * tightness}
elif kind == "shelves":
    length, depth, aisle = random.randint(4, 14), random.randint(1, 3), 3 - round(2 * tightness)
    for x in range(aisle, cells - aisle):
        filled |= {(x, y) for y in range(aisle, cells - aisle) if x % (length + aisle) >= aisle <= y % (depth + aisle)}
else:
    pitch = random.randint(3, min(9, cells // 2))
    filled = {(x, y) for x in range(cells) for y in range(cells) if x % pitch == 0 or y % pitch == 0}
    for x in range(0, cells, pitch):
        for y in range(0, cells, pitch):
            for dx, dy in ((0, 1), (1, 0)):
                if random.random() > 0.35 * tightness:
                    along = random.randint(1, pitch - 1)
                    filled.discard((x + dx * along, y + dy * along))

side = cells * cell
ground(side, side)
corners = [(0, 0), (side, 0), (side, side), (0, side)]
for corner in range(4):
    wall(corners[corner - 1], corners[corner], height=1.5, thickness=0.02)
for y in range(cells):
    for x in range(cells):
        if (x, y) in filled and (x - 1, y) not in filled:
            end = x
            while (end, y) in filled:
                end += 1
            wall((x * cell, (y + 0.5) * cell), (end * cell, (y + 0.5) * cell), height=1.5, thickness=cell)
