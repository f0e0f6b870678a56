"""A warehouse: aisles of racking, a loading floor with its gates, and staff rooms along one wall."""

size = param("size", 28.0, low=20, high=80)
aisle = param("aisle", 2.8, low=1.2, high=5)
clutter = param("clutter", 0.5, low=0, high=1)

style(ground="asphalt")
floor_plan(entrance=False)
w, d = round(size * random.uniform(0.95, 1.25), 1), round(size * random.uniform(0.75, 0.95), 1)
staff = random.sample(["office", "break_room", "workshop", "restroom"], random.randint(2, 3))
back, dock = 4.5 * len(staff), random.uniform(6, 7.5)
side = min(back, d - 4)
outline = [(0, 0), (w, 0), (w, d - side), (w - 5, d - side), (w - 5, d), (0, d)]
floor = room("warehouse_floor", outline=outline, height=5.5)
for i in range(len(staff)):
    depth = side / len(staff)
    door(floor, furnished := room(staff[i], size=(5, depth), corner=(w - 5, d - side + i * depth), height=3))
    furnish(furnished, clutter=clutter)
for x in random.sample(range(3, int(w) - 6, 5), 2):
    door(floor, width=3.2, at=(x, 0), closed=True)

split = random.choice([0, random.uniform(0.4, 0.6) * (w - 8)])
for x0, x1 in [(0, split - aisle), (split, w - 7)] if split else [(0, w - 7)]:
    racks = region("racks", size=(x1 - x0, d - dock - 1.5), corner=(x0, dock))
    place("pallet_rack", within=racks, rows="double", aisle=aisle, run=random.randint(2, 5), margin=0.8, gaps=0.04)
loading = region("loading", size=(w, dock - 1.5), material="concrete", colour="#8f9699")
place("forklift", within=loading, count=(1, 2))
place("conveyor", within=loading, count=(0, 1))
place(
    ["loaded_pallet", "loaded_pallet", "crate"], within=loading, rows="double", aisle=2, run=3, gaps=0.9 - 0.6 * clutter
)
place(
    ["loaded_pallet", "barrel", "storage_shelf", "tool_cabinet"],
    room=floor,
    against="wall",
    count=(0, round(24 * clutter)),
)
place(["cardboard_box", "pallet", "pallet_jack", "traffic_cone", "ladder"], room=floor, count=(0, round(16 * clutter)))
