"""A house on one floor, with its garden all round."""

bedrooms = param("bedrooms", 3, low=1, high=6)
garden = param("garden", 5.0, low=3, high=15)
clutter = param("clutter", 0.5, low=0, high=1)

style(ground="grass")
floor_plan(garden=garden, loops=0.6)
room("hall")
room("living_room", area=random.uniform(26, 34))
door(room("kitchen"), room("dining_room"), width=1.2)
main_bedroom = room("bedroom", area=random.uniform(16, 20))
if random.random() < 0.5:
    door(main_bedroom, room("bathroom"))
for _ in range(bedrooms - 1):
    room(random.choice(["bedroom", "childs_room"]))
room("bathroom")
for kind in random.sample(["study", "laundry", "storeroom"], random.randint(1, 2)):
    room(kind)
furnish(clutter=clutter)

place("shed", along="ground", distance=1.1, count=(0, 1))
place(random.choice(["hedge", "fence"]), along="ground", width=1.5, spacing=0)
place("picnic_table", within="outside")
place("chair", around=place("round_table", within="terrace", middle=True, count=(0, 1)), count=(2, 4))
place("swing", within="outside", count=(0, random.randint(0, 1)))
place(["tree", "birch"], within="outside", density=1.3)
place(["bush", "bush", "flower_bed"], within="outside", against="wall", count=(0, round(28 * clutter)))
