"""A square spiral. Episodes lead from the open ground to its heart, and back out."""

lane = random.uniform(1.3, 2.0)
legs = random.randint(6, 10)
side = 2 * lane * (legs // 4 + 2) + 2
hand = random.choice([-1, 1])
ground(side, side)

x, y = side / 2 - lane / 2, side / 2 - hand * lane / 2
for leg in range(legs):
    length = lane * (leg // 2 + 1)
    dx, dy = [(1, 0), (0, hand), (-1, 0), (0, -hand)][leg % 4]
    wall((x, y), (x + dx * length, y + dy * length), height=1.4)
    x, y = x + dx * length, y + dy * length

for corner in random.sample([(0.8, 0.8), (side - 0.8, 0.8), (0.8, side - 0.8), (side - 0.8, side - 0.8)], 2):
    episode((side / 2, side / 2, random.randint(0, 359)), corner)
    episode((corner[0], corner[1], random.randint(0, 359)), (side / 2, side / 2))
