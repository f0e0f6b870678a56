"""Thin-walled rooms strewn with stakes so slender that most of a lidar's beams pass them by, as in a noisy map."""

rooms = param("rooms", 3, low=2, high=6)
density = param("density", 0.5, low=0, high=1)

pitch = random.uniform(3, 5)
side = rooms * pitch
ground(side, side)
corners = [(0, 0), (side, 0), (side, side), (0, side)]
for corner in range(4):
    wall(corners[corner - 1], corners[corner], height=1, thickness=0.02)
for line in range(1, rooms):
    for bay in range(rooms):
        for is_across in (False, True):
            width = random.uniform(0.55, 1.1) if random.random() < 0.7 else 0
            gap = bay * pitch + random.uniform(0.3, pitch - 0.3 - width)
            for low, high in ((bay * pitch, gap), (gap + width, (bay + 1) * pitch)):
                ends = [(along, line * pitch) if is_across else (line * pitch, along) for along in (low, high)]
                wall(ends[0], ends[1], height=1, thickness=0.06)

asset("stake", [part("box", (0.05, 0.05, 1))], fixed=True)
stakes = set()
for _ in range(round((0.15 + 0.85 * density) * side * side)):
    x, y = round(random.uniform(0, side), 1), round(random.uniform(0, side), 1)
    if all(0.1 < value % pitch < pitch - 0.1 for value in (x, y)) and (x, y) not in stakes:
        stakes.add((x, y))
        thick = random.choice([0.03, 0.05, 0.08])
        place("stake", at=(x, y), size=(thick, thick, 1), yaw=0)
