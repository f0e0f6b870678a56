"""A forest: stands of trees, undergrowth and rocks, with trails and a camp in a clearing."""

size = param("size", 40.0, low=25, high=120)
trees = param("trees", 0.5, low=0, high=1)
clutter = param("clutter", 0.5, low=0, high=1)

ground(size * random.uniform(1, 1.2), size * random.uniform(0.85, 1))
style(ground=random.choice(["grass", "soil"]))
clearings = [region("clearing", radius=random.uniform(4, 5.5), wobble=0.35) for _ in range(random.randint(1, 2))]
paths(through=clearings, entrances=random.randint(1, 3), loops=random.randint(0, 2), width=1.3, material="gravel")

fire = place("campfire", within=clearings[0], middle=True)
place("log", around=fire, distance=(0.8, 1.2), width=1.6, count=(0, 3))
place("tent", along=clearings[0], count=(0, 3))
for clearing in clearings[1:]:
    place(["pond", "boulder"], within=clearing, middle=True, count=(0, 1))

species = random.choice(
    [["pine", "pine", "pine", "birch"], ["oak", "birch", "birch", "birch", "tree"], ["pine", "pine", "oak", "birch"]]
)
place("boulder", within="outside", density=0.8 * clutter, clumps=3)
place(species, within="outside", density=1 + 9 * trees, clumps=round(size / 2))
place(["log", "stump", "dead_tree"], within="outside", density=2.5 * clutter)
place(["bush", "fern", "fern", "rock"], within="outside", density=12 * clutter, clumps=round(size / 2))
