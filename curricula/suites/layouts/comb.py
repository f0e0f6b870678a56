"""A comb with teeth on both sides of its spine. Episodes lead from a pocket on one side to a pocket on the other."""

pocket = random.uniform(1.5, 2.5)
pockets = random.randint(3, 6)
tooth = random.uniform(2, 4.5)
middle = tooth + 2
ground(pockets * pocket + 4, 2 * middle)

wall((2, middle), (2 + pockets * pocket, middle), height=1.4)
for index in range(pockets + 1):
    x = 2 + index * pocket
    wall((x, middle - tooth * random.uniform(0.6, 1)), (x, middle + tooth * random.uniform(0.6, 1)), height=1.4)

for way in (-1, 1, -1, 1):
    here, there = [2 + (random.randint(0, pockets - 1) + 0.5) * pocket for _ in range(2)]
    episode((here, middle + way * 0.8, random.randint(0, 359)), (there, middle - way * 0.8))
