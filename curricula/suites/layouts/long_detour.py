"""A long wall with spurs on it, and one gap at its far end. Start and goal are close, on its two sides."""

length = random.uniform(10, 20)
half = random.uniform(3, 4.5)
ground(length + 2, 2 * half)
left = random.random() < 0.5


def along(x):
    return x if left else length + 2 - x


wall((along(0), half), (along(length), half), height=1.4)
for x in random.sample(range(5, int(length), 2), random.randint(0, 2)):
    wall((along(x), half), (along(x), half + random.choice([-1, 1]) * (half - 1.5)), height=1.4)

for way in (-1, 1, -1, 1):
    start = (along(random.uniform(0.8, 4)), half + way * random.uniform(0.8, 2), random.randint(0, 359))
    episode(start, (along(random.uniform(0.8, 4)), half - way * random.uniform(0.8, 2)))
