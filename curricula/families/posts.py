"""A fenced strip with clumps of thin posts, and gaps between them that are barely wider than a robot."""

length = param("length", 10.0, low=6, high=20)
width = param("width", 5.0, low=3, high=12)
density = param("density", 0.5, low=0, high=1)

ground(length, width)
corners = [(0, 0), (length, 0), (length, width), (0, width)]
for side in range(4):
    wall(corners[side - 1], corners[side], height=1)
asset("post", [part("cylinder", (0.2, 0.2, 1))], fixed=True)

thick, posts = random.uniform(0.08, 0.3), []
for _ in range(round((0.25 + 0.6 * density) * length * width)):
    x, y, heading = random.uniform(0, length), random.uniform(0, width), random.uniform(0, 2 * math.pi)
    for _ in range(random.choice([1, 1, 2, 3, 5, 8])):
        inside = thick < x < length - thick and thick < y < width - thick
        if inside and all(math.hypot(x - px, y - py) > thick for px, py in posts):
            posts.append((x, y))
            place("post", at=(x, y), size=(thick, thick, 1))
        heading += random.uniform(-1.2, 1.2)
        x, y = x + 1.05 * thick * math.cos(heading), y + 1.05 * thick * math.sin(heading)
