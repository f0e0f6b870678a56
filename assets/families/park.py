"""A park: winding paths between a plaza, a playground and a pond, with benches, lamps and clumps of trees."""

size = param("size", 45.0, low=30, high=150)
trees = param("trees", 0.5, low=0, high=1)
clutter = param("clutter", 0.5, low=0, high=1)

ground(size * random.uniform(1, 1.25), size * random.uniform(0.85, 1))
style(ground="grass")
plaza = region("plaza", radius=random.uniform(4.8, 6))
playground = region("playground", radius=5.2, wobble=0.15)
paths(through=[plaza, playground], entrances=random.randint(2, 4), loops=random.randint(1, 3), width=2.2)

place(random.choice(["fountain", "statue", "gazebo"]), within=plaza, middle=True)
place("bench", along=plaza, spacing=3.5, count=(0, 8))
for toy in ("slide", "swing"):
    place(toy, within=playground)
place("pond", within="outside", count=(0, random.randint(1, 2)))
place("street_lamp", along="path", spacing=14, gaps=0.5)
place("litter_bin", beside=place("bench", along="path", count=(0, round(size / 6))), count=(0, 1))
place("flower_bed", along="path", count=(0, round(size * clutter / 3)))
place("picnic_table", within="outside", count=(0, round(size * clutter / 8)))
place(["oak", "tree", "tree", "birch"], within="outside", density=4 * trees, clumps=round(size / 6))
place(["bush", "bush", "rock"], within="outside", density=4 * clutter, clumps=round(size / 4))
