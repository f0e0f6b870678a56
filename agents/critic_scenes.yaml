# The good worlds of `simgen benchmark critic`. The requests and programs are model-written.
# Each request asks for three or more of its `counted` category. `backed` things stand with their backs to a wall.
# No program calls furnish(), so that every seed gives the same list of objects.
bedroom:
  request: a bedroom with a double bed, two nightstands, a dresser, a desk with a chair, and three wardrobes
  counted: wardrobe
  backed: [bed, wardrobe, dresser, nightstand]
  program: |
    here = room("bedroom", size=(6, 5), corner=(0, 0))
    door(here)
    bed = place("bed", room=here, against="wall")
    place("nightstand", beside=bed, count=2)
    place("wardrobe", room=here, against="wall", count=3)
    place("dresser", room=here, against="wall")
    place("chair", around=place("desk", room=here, against="wall"), count=1)
living_room:
  request: a living room with a sofa, a coffee table, a television, a piano, a plant and three bookshelves
  counted: bookshelf
  backed: [sofa, tv, piano, bookshelf]
  program: |
    here = room("living_room", size=(6, 5), corner=(0, 0))
    door(here)
    sofa = place("sofa", room=here, against="wall")
    place("coffee_table", facing=sofa)
    place("tv", room=here, against="wall", facing=sofa)
    place("piano", room=here, against="wall")
    place("bookshelf", room=here, against="wall", count=3)
    place("plant", room=here)
kitchen:
  request: a kitchen with a fridge, a stove, a sink, two counters, and a dining table with four chairs
  counted: chair
  backed: [fridge, stove, kitchen_sink, counter]
  program: |
    here = room("kitchen", size=(6, 5), corner=(0, 0))
    door(here)
    sink = place("kitchen_sink", room=here, against="wall")
    place("counter", beside=sink, count=2)
    place("stove", room=here, against="wall")
    place("fridge", room=here, against="wall")
    place("chair", around=place("dining_table", room=here, middle=True), count=4)
break_room:
  request: a staff room with a sofa, two vending machines, a round table with three stools, and four lockers
  counted: locker
  backed: [sofa, vending_machine, locker]
  program: |
    here = room("break_room", size=(6, 5), corner=(0, 0))
    door(here)
    place("sofa", room=here, against="wall")
    place("vending_machine", room=here, against="wall", count=2)
    place("locker", room=here, against="wall", count=4)
    place("stool", around=place("round_table", room=here, middle=True), count=3)
park:
  outdoors: true
  request: a small park with a fountain, four benches around it, three birches and a slide
  counted: bench
  program: |
    ground(20, 16)
    style(time="noon", ground="grass")
    place("bench", around=place("fountain", middle=True), count=4, distance=1.5)
    place("birch", count=3)
    place("slide")
yard:
  outdoors: true
  request: a loading yard with a shipping container, a van, a forklift, and six loaded pallets in rows
  counted: loaded_pallet
  program: |
    ground(20, 16)
    style(time="noon", ground="concrete")
    place("shipping_container")
    place("loaded_pallet", rows="single", count=6)
    place("van")
    place("forklift")
