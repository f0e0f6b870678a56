"""A furnished flat. The solver draws the floor plan and adds the doors."""

bedrooms = param("bedrooms", 2, low=0, high=5)
clutter = param("clutter", 0.2, low=0, high=1)

living = room("living_room")
sofa = place("sofa", room=living)
place("coffee_table", facing=sofa)
place("tv", facing=sofa, against="wall")
place("bookshelf", room=living)
place("plant", room=living)

kitchen = room("kitchen", area=random.uniform(16, 20))
counter = place("counter", room=kitchen)
place("stove", beside=counter)
place("sink", beside=counter)
place("fridge", room=kitchen)
table = place("dining_table", room=kitchen)
place("chair", around=table, count=4)

for _ in range(bedrooms):
    bedroom = room("bedroom")
    bed = place("bed", room=bedroom)
    nightstand = place("nightstand", beside=bed)
    place("lamp", on=nightstand)
    place("wardrobe", room=bedroom)

bathroom = room("bathroom")
for fitting in ("bathtub", "toilet", "sink"):
    place(fitting, room=bathroom)

if bedrooms > 2:
    room("hall")

place("crate", count=round(clutter * (4 + bedrooms)), width=0.45, depth=0.35, height=0.35)
