"""A floor of offices: a reception, open-plan work, private offices and meeting rooms along corridors."""

offices = param("offices", 4, low=0, high=16)
open_plan = param("open_plan", 1, low=0, high=4)
meeting_rooms = param("meeting_rooms", 1, low=0, high=4)
clutter = param("clutter", 0.5, low=0, high=1)

style()
floor_plan(loops=0.5)
room("hall", material="carpet")
room("reception")
for kind, count in [("open_office", open_plan), ("office", offices), ("meeting_room", meeting_rooms)]:
    for _ in range(count):
        room(kind)
room("break_room")
room("restroom", area=7)
for kind in random.sample(["server_room", "storeroom", "meeting_room"], random.randint(1, 2)):
    room(kind)

furnish(clutter=clutter, without=["shoe_rack", "suitcase", "mirror"])
place("fence", along="ground", within="terrace", width=1.2, spacing=0, count=(0, 99))
place("chair", around=place("round_table", within="terrace", count=(0, 3)), count=(2, 4))
place(["planter", "bench", "planter"], within="terrace", against="wall", count=(0, 6))
