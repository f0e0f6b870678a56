"""A warehouse: aisles of racking, a loading floor with its gates, and staff rooms in a back corner."""

size = param("size", 28.0, low=20, high=80)
aisle = param("aisle", 2.8, low=1.2, high=5)
clutter = param("clutter", 0.5, low=0, high=1)

style()
floor_plan(entrance=False)
w, d = round(size * random.uniform(0.95, 1.25)), round(size * random.uniform(0.8, 0.95))
dock, flip = random.uniform(5.5, 7), random.random() < 0.5


def mirror(x, width=0):
    return w - x - width if flip else x


staff = random.sample(["office", "break_room", "workshop", "storeroom"], random.randint(2, 3))
corners = [(0, 0), (w, 0), (w, d - 4 * len(staff)), (w - 5, d - 4 * len(staff)), (w - 5, d), (0, d)]
floor = room("warehouse_floor", outline=[(mirror(x), y) for x, y in corners], height=5.5)
for index, kind in enumerate(staff):
    side_room = room(kind, size=(5, 4), corner=(mirror(w - 5, 5), d - 4 * index - 4), height=3)
    door(floor, side_room)
    furnish(side_room, clutter=clutter)
for x in random.sample(range(3, w - 2, 5), 2):
    door(floor, width=3.2, at=(x, 0), closed=True)

# A wide floor may have two banks of racks, each running its own way.
split = round(random.uniform(0.4, 0.6) * (w - 6))
for left, right in [(0, split), (split, w - 6)] if w > 27 and random.random() < 0.6 else [(0, w - 6)]:
    bank = region("racks", size=(right - left, d - dock), corner=(mirror(left, right - left), dock))
    place("pallet_rack", within=bank, rows="double", aisle=aisle, run=random.randint(2, 5), margin=0.7, gaps=0.04)

loading = region("loading", size=(w, dock - 0.5), material="concrete", colour="#8f9699")
place("forklift", within=loading, count=(1, 2))
place("conveyor", within=loading, count=(0, 1))
goods = ["loaded_pallet", "loaded_pallet", "crate"]
place(goods, within=loading, rows="double", aisle=1.8, run=3, gaps=0.9 - 0.8 * clutter, count=(0, 999))
place([*goods, "barrel", "storage_shelf"], room=floor, against="wall", count=(0, round(30 * clutter)))
place(["cardboard_box", "pallet", "pallet_jack", "traffic_cone"], room=floor, count=(0, round(16 * clutter)))
