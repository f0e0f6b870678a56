"""Open ground with loose obstacles, long partitions and U-shaped dead ends."""

size = param("size", 14.0, low=8, high=40)
clutter = param("clutter", 0.5, low=0, high=1)
traps = param("traps", 0.5, low=0, high=1)

ground(size, size)
style(ground=random.choice(["concrete", "asphalt", "gravel", "paving"]))
area = size * size
place("dead_end", count=round(traps * area / 60))
place("partition", count=round(traps * area / 45))
obstacles = random.sample(["crate", "barrel", "pillar", "traffic_cone", "loaded_pallet", "barrier", "cable_drum"], 4)
place(obstacles, count=round(clutter * area / 6))
