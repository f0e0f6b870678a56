"""U-shaped traps, one inside another, each of which opens its own way. The goal lies behind the innermost."""

lane = random.uniform(1.2, 1.8)
traps = random.randint(2, 3)
middle = 1.2 + lane * (traps - 1) + 2.5
ground(2 * middle, 2 * middle)


def turned(x, y, quarters):
    for _ in range(quarters):
        x, y = -y, x
    return middle + x, middle + y


for trap in range(traps):
    half, quarters = 1.2 + lane * trap, random.randint(0, 3) if trap else 0
    corners = [turned(x * half, y * half, quarters) for x, y in [(-1, -1), (1, -1), (1, 1), (-1, 1)]]
    for side in range(3):
        wall(corners[side], corners[side + 1], height=1.4)

for _ in range(2):
    inside = (middle + random.uniform(-0.6, 0.6), middle + random.uniform(-0.6, 0.6))
    behind = (2 * middle - 1, middle + random.uniform(-2, 2))
    episode((inside[0], inside[1], random.randint(0, 359)), behind)
    episode((behind[0], behind[1], random.randint(0, 359)), inside)
