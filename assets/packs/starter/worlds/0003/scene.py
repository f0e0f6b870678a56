"""A furnished flat. The solver draws the floor plan, with its doors and windows."""

bedrooms = param("bedrooms", 2, low=0, high=5)
clutter = param("clutter", 0.5, low=0, high=1)

style()
floor_plan()
room("living_room")
room("kitchen")
for _ in range(bedrooms):
    room("bedroom")
room("bathroom")
if random.random() < 0.35:
    room(random.choice(["study", "storeroom", "laundry"]))
if bedrooms > 2 or (bedrooms > 0 and random.random() < 0.65):
    room("hall")

furnish(clutter=clutter)
place("fence", along="ground", within="terrace", width=0.7, spacing=0, count=(0, 99))
place("chair", around=place("round_table", within="terrace", middle=True, width=0.75, count=(0, 1)), count=2)
place(["plant", "planter"], within="terrace", against="wall", count=(0, 3))
