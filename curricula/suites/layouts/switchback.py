"""Parallel walls that are open at alternate ends. Episodes lead straight across them."""

lane = random.uniform(1.4, 2.2)
walls = random.randint(2, 4)
length = random.uniform(6, 12)
first = random.randint(0, 1)
ground(length, lane * (walls + 1))

for index in range(walls):
    y = lane * (index + 1)
    ends = (0, length - 1.4) if (index + first) % 2 else (1.4, length)
    wall((ends[0], y), (ends[1], y), height=1.4)

for way in (0, 1, 0, 1):
    rows = [lane / 2, lane * (walls + 0.5)]
    start = (random.uniform(0.8, length - 0.8), rows[way], random.randint(0, 359))
    episode(start, (random.uniform(0.8, length - 0.8), rows[1 - way]))
