"""A pen whose one mouth is a channel that points inwards. The far end of each episode lies behind its back wall."""

size = random.uniform(5, 9)
mouth = random.uniform(1.0, 1.6)
channel = random.uniform(0.25, 0.55) * size
ground(size + 5, size + 5)

low, high = 2.5, 2.5 + size
gate = random.uniform(low + 1.8, high - 1.8)
below, above = gate - mouth / 2, gate + mouth / 2
corners = [(low + channel, below), (low, below), (low, low), (high, low), (high, high), (low, high), (low, above)]
corners.append((low + channel, above))
for index in range(len(corners) - 1):
    wall(corners[index], corners[index + 1], height=1.4)

for _ in range(2):
    inside = (high - 0.9, random.uniform(low + 1, high - 1))
    behind = (high + 1.4, random.uniform(low, high))
    episode((inside[0], inside[1], random.randint(0, 359)), behind)
    episode((behind[0], behind[1], random.randint(0, 359)), inside)
