# The test split. It is held out and frozen: tune no coder, prompt or skill on it.
# The requests and their facts are model-labelled, and were written before any coder ran on them.
# simgen/benchmark/facts.py says what each form of fact measures.
test-01:
  level: easy
  request: a living room with three armchairs
  facts: [armchair in living_room = 3]
  reference: |
    place("armchair", room=room("living_room"), count=3)
test-02:
  level: easy
  request: A server room with four server racks.
  facts: [server_rack in server_room = 4]
  reference: |
    place("server_rack", room=room("server_room"), count=4)
test-03:
  level: easy
  request: a study with 3 bookshelves and an armchair
  facts: [bookshelf in offices = 3, armchair in offices >= 1]
  reference: |
    study = room("study", area=15)
    place("bookshelf", room=study, count=3)
    place("armchair", room=study)
test-04:
  level: easy
  request: paved yard, four wheelie bins and two bicycles
  facts: [wheelie_bin in outside = 4, bicycle in outside = 2, ground paving|stone|brick|tile|concrete|asphalt]
  reference: |
    ground(12, 10)
    style(ground="paving")
    place("wheelie_bin", count=4)
    place("bicycle", count=2)
test-05:
  level: easy
  request: Create a little store with three chest freezers and a checkout
  facts: [freezers in shops = 3, checkout in shops >= 1]
  reference: |
    shop = room("shop_floor", area=60)
    place("chest_freezer", room=shop, count=3)
    place("checkout", room=shop)
test-06:
  level: easy
  request: Give me a garage holding two bicycles and a workbench
  facts: [bicycle in garage = 2, workbench in garage >= 1]
  reference: |
    garage = room("garage")
    place("bicycle", room=garage, count=2)
    place("workbench", room=garage)
test-07:
  level: easy
  request: a field with seven bushes and a gazebo
  facts: [bush in outside = 7, gazebo in outside >= 1]
  reference: |
    ground(24, 20)
    style(ground="grass")
    place("gazebo")
    place("bush", count=7)
test-08:
  level: easy
  request: a warehouse where there are five crates, two pallet jacks and a conveyor
  facts: [crate in warehouses = 5, pallet_jack in warehouses = 2, conveyor in warehouses >= 1]
  reference: |
    hall = room("warehouse_floor")
    place("conveyor", room=hall)
    place("crate", room=hall, count=5)
    place("pallet_jack", room=hall, count=2)
test-09:
  level: medium
  request: a bedroom with a dresser next to the wardrobe and a floor lamp in the corner
  facts: [dresser in bedrooms >= 1, dresser beside wardrobe 1, floor_lamp corner 1]
  reference: |
    bedroom = room("bedroom", area=18)
    place("dresser", beside=place("wardrobe", room=bedroom))
    place("floor_lamp", room=bedroom, against="corner")
    place("bed", room=bedroom)
test-10:
  level: medium
  request: a dining room, 5 m by 5 m, with five chairs around a round table that has a vase on it
  facts: [spans dining_room 5 5, chairs = 5, chairs beside round_table 5, vase on round_table 1]
  reference: |
    table = place("round_table", room=room("dining_room", size=(5, 5)), middle=True, width=1.3)
    place("chair", around=table, count=5)
    place("vase", on=table)
test-11:
  level: medium
  request: "A workshop in the morning: two workbenches with a stool at each, and no barrels."
  facts: [workbench in workshop = 2, every workbench has 1 stools beside, barrel = 0, hour 5 11.9]
  reference: |
    style(time="morning")
    place("stool", around=place("workbench", room=room("workshop"), count=2))
test-12:
  level: medium
  request: An apartment with two bedrooms, a living room and a kitchen. The living room has a fireplace but no sofa.
  facts: [rooms bedrooms = 2, rooms kitchens = 1, fireplace in living_room >= 1, sofas in living_room = 0]
  reference: |
    furnish([room("bedroom"), room("bedroom"), room("kitchen")], clutter=0.1)
    place("fireplace", room=room("living_room"))
test-13:
  level: medium
  request: town square at night, 22 by 18 metres, with four planters around a fountain
  facts: [size 22 18 or size 18 22, hour 20 24 or hour 0 5, planter in outside = 4, planter near fountain 4]
  reference: |
    ground(22, 18)
    style(time="night", ground="paving")
    place("planter", around=place("fountain", middle=True), count=4, distance=1.5)
test-14:
  level: medium
  request: a misty farmyard with a shed, and three logs lying near it
  facts: [fog 0.1 1, shed in outside >= 1, log = 3, log near shed 3]
  reference: |
    ground(22, 18)
    style(fog="light", ground="soil")
    place("log", near=place("shed"), count=3)
test-15:
  level: medium
  request: bookshop with eight bookshelves against the walls and a table in the centre
  facts: [bookshelf in shops = 8, bookshelf wall 8, tables middle 1]
  reference: |
    shop = room("bookshop", area=60)
    place("bookshelf", room=shop, against="wall", count=8)
    place("table", room=shop, middle=True)
test-16:
  level: medium
  request: a 40 square metre office with six desks in rows and a water cooler beside the printer
  facts: [area offices 40, desks = 6, desks rows 6, water_cooler beside printer 1]
  reference: |
    office = room("office", size=(8, 5))
    place("desk", room=office, rows="double", count=6, width=1.2)
    place("water_cooler", beside=place("printer", room=office))
test-17:
  level: hard
  request: >-
    A holiday home with two bedrooms, a bathroom, a kitchen and a dining room. Each bedroom has two single beds, the
    dining room connects directly to the kitchen, and there are no wardrobes at all.
  facts:
    - rooms bedrooms = 2
    - rooms bathrooms = 1
    - every bedrooms has 2 single_bed in
    - single_bed = 4
    - door kitchens dining_room
    - wardrobe = 0
  reference: |
    for _ in range(2):
        place("single_bed", room=room("bedroom"), count=2)
    room("bathroom"), room("hall")
    door(room("kitchen"), room("dining_room"))
test-18:
  level: hard
  request: >-
    Start-up office: an open-plan area with eight desks that all have monitors, a server room with two racks, and a
    break room where a kettle sits on the counter.
  facts:
    - desks in offices|open* = 8
    - every desks has 1 monitor on
    - server_rack|racks in server_room = 2
    - kettle in break_room >= 1
    - kettle on counter 1
  reference: |
    place("monitor", on=place("desk", room=room("open_office"), count=8))
    place("server_rack", room=room("server_room"), count=2)
    place("kettle", on=place("counter", room=room("break_room")))
test-19:
  level: hard
  request: >-
    warehouse with 10 loaded pallets in rows, two forklifts and a ladder in a corner, plus a staff room that has four
    lockers against the wall
  facts:
    - loaded_pallet in warehouses = 10
    - loaded_pallet rows 10
    - forklift = 2
    - ladder corner 1
    - locker in break_room|staff* = 4
    - locker wall 4
  reference: |
    hall, staff = room("warehouse_floor"), room("break_room")
    place("loaded_pallet", room=hall, rows="single", count=10)
    place("forklift", room=hall, count=2)
    place("ladder", room=hall, against="corner")
    place("locker", room=staff, against="wall", count=4)
test-20:
  level: hard
  request: >-
    Please build a 36 x 28 m public garden in the afternoon. It needs a pond in the middle, four street lamps along the
    paths, nine pines, and a bin next to a picnic table. No benches.
  facts:
    - size 36 28 or size 28 36
    - hour 12.1 17.9
    - pond middle 1
    - street_lamp = 4
    - street_lamp along path 4
    - pine = 9
    - bins near picnic_table 1
    - bench = 0
  reference: |
    ground(36, 28)
    style(time="afternoon", ground="grass")
    paths()
    place("pond", at=(18, 14))
    place("street_lamp", along="path", count=4)
    place("litter_bin", beside=place("picnic_table"))
    place("pine", count=9)
test-21:
  level: hard
  request: >-
    A greengrocer's shop with a small office off it. The shop has six produce stands, a checkout with two trolleys
    nearby and a plant in the corner; the office has one desk and a safe. No freezers.
  facts:
    - produce_stand = 6
    - trolley = 2
    - trolley near checkout 2
    - plants corner 1
    - desks in offices = 1
    - safe|*_safe in offices >= 1
    - freezers = 0
  reference: |
    shop, office = room("shop_floor", area=90), room("office")
    place("trolley", near=place("checkout", room=shop), count=2)
    place("produce_stand", room=shop, count=6)
    place("plant", room=shop, against="corner")
    place("desk", room=office)
    box("safe", size=(0.5, 0.5, 0.7), room=office)
test-22:
  level: hard
  request: >-
    A U-shaped house with a hall, kitchen, living room, two bedrooms and a bathroom. The kitchen has an island with a
    fruit bowl on it, and out in the garden there are two birches and a slide.
  facts:
    - shape U
    - rooms hall >= 1
    - rooms living_room = 1
    - rooms bedrooms = 2
    - rooms bathrooms = 1
    - kitchen_island in kitchens >= 1
    - fruit_bowl on kitchen_island 1
    - birch in outside = 2
    - slide in outside >= 1
  reference: |
    floor_plan("U", garden=7)
    room("hall"), room("living_room"), room("bedroom"), room("bedroom"), room("bathroom")
    place("fruit_bowl", on=place("kitchen_island", room=room("kitchen", area=22)))
    place("birch", within="outside", count=2)
    place("slide", within="outside")
test-23:
  level: hard
  request: >-
    A library with three tables, four chairs at each, and six bookshelves along the walls. It also has a lobby with two
    plants, and a storeroom.
  facts:
    - tables in study|*library*|*reading* = 3
    - chairs beside tables 12
    - chairs in study|*library*|*reading* = 12
    - bookshelf in study|*library*|*reading* = 6
    - bookshelf wall 6
    - plants in reception = 2
    - rooms storerooms >= 1
  reference: |
    library = room("library", area=80)
    place("chair", around=place("table", room=library, count=3), count=4)
    place("bookshelf", room=library, against="wall", count=6)
    place("plant", room=room("reception"), count=2)
    room("storeroom")
test-24:
  level: hard
  request: >-
    Parking lot at dusk in thick fog, 40 m square: eight cars in rows, a kiosk with four bollards around it, two street
    lamps and a bus, but no trucks.
  facts:
    - size 40 40
    - hour 17 21
    - fog 0.5 1
    - car in outside = 8
    - car rows 8
    - bollard = 4
    - bollard near kiosk 4
    - street_lamp = 2
    - bus >= 1
    - truck = 0
  reference: |
    ground(40, 40)
    style(time="dusk", fog="thick", ground="asphalt")
    place("bus")
    place("bollard", around=place("kiosk"), count=4)
    place("car", rows="single", count=8)
    place("street_lamp", count=2)
test-25:
  level: easy
  request: put in three crates
  seed: 1
  base: |
    shop = room("workshop", size=(7, 6))
    place("workbench", room=shop)
    place("tool_cabinet", room=shop)
    place("machine", room=shop)
  facts: [crate = 3, only crate changed]
  reference: |
    shop = room("workshop", size=(7, 6))
    place("workbench", room=shop)
    place("tool_cabinet", room=shop)
    place("machine", room=shop)
    place("crate", room=shop, count=3)
test-26:
  level: easy
  request: Remove all the rocks.
  seed: 2
  base: |
    ground(20, 16)
    place("pine", count=4)
    place("tent")
    place("rock", count=5)
  facts: [rocks = 0, only rocks changed]
  reference: |
    ground(20, 16)
    place("pine", count=4)
    place("tent")
test-27:
  level: medium
  request: move the plant into a corner
  seed: 3
  base: |
    lobby = room("reception", size=(7, 6))
    place("reception_desk", room=lobby, middle=True)
    place("sofa", room=lobby)
    place("plant", at=(5.5, 4.5))
  facts: [plant = 1, plant corner 1, only plant changed]
  reference: |
    lobby = room("reception", size=(7, 6))
    place("reception_desk", room=lobby, middle=True)
    place("sofa", room=lobby)
    place("plant", room=lobby, against="corner")
test-28:
  level: medium
  request: the sofa should be 2.8 m wide
  seed: 4
  base: |
    lounge = room("living_room", size=(7, 5))
    place("bookshelf", room=lounge)
    place("piano", room=lounge)
    place("sofa", room=lounge, width=1.8)
  facts: [sofas = 1, long sofas 2.8, only sofas changed]
  reference: |
    lounge = room("living_room", size=(7, 5))
    place("bookshelf", room=lounge)
    place("piano", room=lounge)
    place("sofa", room=lounge, width=2.8)
test-29:
  level: hard
  request: Replace the filing cabinet in the meeting room with a table, and stand a vase on it.
  seed: 5
  base: |
    office, meeting = room("office", size=(4, 5)), room("meeting_room", size=(6, 5), corner=(4, 0))
    door(office, meeting)
    place("desk", room=office)
    place("filing_cabinet", room=office)
    place("whiteboard", room=meeting)
    place("filing_cabinet", room=meeting)
  facts:
    - filing_cabinet in meeting_room = 0
    - filing_cabinet in office = 1
    - tables in meeting_room = 1
    - vase on tables 1
    - only filing_cabinet|tables|vase changed
  reference: |
    office, meeting = room("office", size=(4, 5)), room("meeting_room", size=(6, 5), corner=(4, 0))
    door(office, meeting)
    place("desk", room=office)
    place("filing_cabinet", room=office)
    place("whiteboard", room=meeting)
    place("vase", on=place("table", room=meeting))
test-30:
  level: hard
  request: add thick fog, delete the van and put two more barrels near the shipping container
  seed: 6
  base: |
    ground(26, 20)
    style(time="noon", fog="none", ground="concrete")
    container = place("shipping_container", middle=True)
    place("barrel", at=(2, 2))
    place("van", at=(21, 4))
    place("pallet", count=4)
  facts: [fog 0.5 1, van = 0, barrel = 3, barrel near shipping_container 2, barrel kept, only van|barrel changed]
  reference: |
    ground(26, 20)
    style(time="noon", fog="thick", ground="concrete")
    container = place("shipping_container", middle=True)
    place("barrel", at=(2, 2))
    place("pallet", count=4)
    place("barrel", near=container, count=2)
test-31:
  level: easy
  request: Make the rooms in this plan. The building is 6 m wide.
  image: plans/test-31.png
  facts: [rooms any = 2, doors = 1, joined 50/20 50/75, building 6 8]
  reference: |
    room("kitchen", size=(6, 3.5)), room("living_room", size=(6, 4.5), corner=(0, 3.5))
    door(at=(4.2, 3.5))
test-32:
  level: medium
  request: the home in this picture, 12 metres from left to right
  image: plans/test-32.png
  facts: [rooms any = 3, doors = 2, joined 15/50 50/50, joined 50/50 88/50, apart 15/50 88/50, building 12 5]
  reference: |
    room("bedroom", size=(4, 5)), room("living_room", size=(5, 5), corner=(4, 0))
    room("kitchen", size=(3, 5), corner=(9, 0))
    door(at=(4, 3.6)), door(at=(9, 1.4))
test-33:
  level: medium
  request: Build what I have sketched here, 9 m wide.
  image: plans/test-33.png
  facts: [rooms any = 3, doors = 2, shape L, joined 20/80 75/80, joined 75/80 75/25, building 9 9]
  reference: |
    room("study", size=(4, 4), corner=(0, 5)), room("living_room", size=(5, 4), corner=(4, 5))
    room("bedroom", size=(5, 5), corner=(4, 0))
    door(at=(4, 7)), door(at=(7.5, 5))
test-34:
  level: hard
  request: a clinic laid out like this blueprint, which is 11 m across
  image: plans/test-34.png
  facts:
    - rooms any = 5
    - doors = 4
    - joined 45/50 18/25
    - joined 45/50 18/80
    - joined 45/50 78/20
    - joined 78/20 78/75
    - apart 45/50 78/75
    - building 11 10
  reference: |
    room("hall", size=(2, 10), corner=(4, 0))
    room("office", size=(4, 6)), room("office", size=(4, 4), corner=(0, 6))
    room("reception", size=(5, 4.5), corner=(6, 0)), room("storeroom", size=(5, 5.5), corner=(6, 4.5))
    door(at=(4, 2)), door(at=(4, 8)), door(at=(6, 3)), door(at=(9, 4.5))
