# The learning split: skills are learned on these requests, and coders and prompts may be tuned on them.
# The requests and their facts are model-labelled, and were written before any coder ran on them.
# simgen/benchmark/facts.py says what each form of fact measures.
learning-01:
  level: easy
  request: a bedroom with two wardrobes
  facts: [wardrobe in bedrooms = 2]
  reference: |
    place("wardrobe", room=room("bedroom"), count=2)
    furnish()
learning-02:
  level: easy
  request: A laundry room with three washing machines.
  facts: [washing_machine in laundry = 3]
  reference: |
    place("washing_machine", room=room("laundry"), count=3)
learning-03:
  level: easy
  request: an office with 4 filing cabinets and a printer
  facts: [filing_cabinet in offices = 4, printer in offices >= 1]
  reference: |
    office = room("office")
    place("filing_cabinet", room=office, count=4)
    place("printer", room=office)
learning-04:
  level: easy
  request: back yard, five barrels and two pallets
  facts: [barrel in outside = 5, pallets in outside = 2]
  reference: |
    ground(12, 10)
    place("barrel", count=5)
    place("pallet", count=2)
learning-05:
  level: easy
  request: Make a small shop with two checkouts and four shelves
  facts: [checkout in shops = 2, shelves in shops = 4]
  reference: |
    shop = room("shop_floor", area=70)
    place("checkout", room=shop, count=2)
    place("shop_shelf", room=shop, count=4)
learning-06:
  level: easy
  request: I need a storeroom containing six cardboard boxes and a ladder
  facts: [cardboard_box in storerooms = 6, ladder in storerooms >= 1]
  reference: |
    store = room("storeroom", area=16)
    place("cardboard_box", room=store, count=6)
    place("ladder", room=store)
learning-07:
  level: easy
  request: a lawn with three oak trees and a swing
  facts: [oak in outside = 3, swing in outside >= 1, ground grass]
  reference: |
    ground(24, 20)
    style(ground="grass")
    place("oak", count=3)
    place("swing")
learning-08:
  level: easy
  request: a workshop that has two workbenches, a tool cabinet and three crates
  facts: [workbench in workshop = 2, tool_cabinet in workshop >= 1, crate in workshop = 3]
  reference: |
    shop = room("workshop")
    place("workbench", room=shop, count=2)
    place("tool_cabinet", room=shop)
    place("crate", room=shop, count=3)
learning-09:
  level: medium
  request: a living room with a piano against the wall and two armchairs facing it
  facts: [piano in living_room >= 1, piano wall 1, armchair = 2, armchair facing piano 2]
  reference: |
    piano = place("piano", room=room("living_room"), against="wall")
    place("armchair", facing=piano, count=2)
learning-10:
  level: medium
  request: a 6 m by 4 m kitchen with a table in the middle and four stools around it
  facts: [spans kitchens 6 4, tables middle 1, stools = 4, stools beside tables 4]
  reference: |
    table = place("table", room=room("kitchen", size=(6, 4)), middle=True)
    place("stool", around=table, count=4)
learning-11:
  level: medium
  request: "An office at night: three desks with a laptop on every one, and no plants."
  facts: [desks in offices = 3, every desks has 1 laptop on, plants = 0, hour 20 24 or hour 0 5]
  reference: |
    style(time="night")
    desks = place("desk", room=room("office", area=28), count=3)
    place("laptop", on=desks)
learning-12:
  level: medium
  request: A flat with one bedroom, a kitchen and a bathroom. The bathroom has a bathtub, not a shower.
  facts: [rooms bedrooms = 1, rooms kitchens = 1, rooms bathrooms = 1, bathtub in bathrooms >= 1, shower = 0]
  reference: |
    room("bedroom"), room("kitchen")
    place("bathtub", room=room("bathroom"))
    furnish(without=["shower"])
learning-13:
  level: medium
  request: foggy campsite, 25 by 20 metres, with three tents around a campfire
  facts: [size 25 20 or size 20 25, fog 0.1 1, tent in outside = 3, tent near campfire 3]
  reference: |
    ground(25, 20)
    style(fog="thick", ground="grass")
    place("tent", around=place("campfire", middle=True), count=3, distance=2)
learning-14:
  level: medium
  request: a loading yard in the evening with a truck, and two forklifts parked near it
  facts: [hour 17 22, truck in outside >= 1, forklift = 2, forklift near truck 2]
  reference: |
    ground(30, 24)
    style(time="evening")
    place("forklift", near=place("truck"), count=2)
learning-15:
  level: medium
  request: clothes shop with six clothes racks in rows and a checkout in the corner
  facts: [clothes_rack in shops = 6, clothes_rack rows 6, checkout corner 1]
  reference: |
    shop = room("shop_floor", size=(10, 8))
    place("checkout", at=(1.4, 0.6), yaw=90)
    place("clothes_rack", room=shop, rows="single", count=6)
learning-16:
  level: medium
  request: a 30 square metre break room with two vending machines side by side and a microwave on the counter
  facts: [area break_room 30, vending_machine = 2, vending_machine beside vending_machine 2, microwave on counter 1]
  reference: |
    rest = room("break_room", area=30)
    place("vending_machine", beside=place("vending_machine", room=rest))
    place("microwave", on=place("counter", room=rest))
learning-17:
  level: hard
  request: >-
    A family house with three bedrooms, two bathrooms, a kitchen and a living room. Every bedroom has a bookshelf, the
    kitchen has a door into the living room, and there is no TV anywhere.
  facts:
    [rooms bedrooms = 3, rooms bathrooms = 2, every bedrooms has 1 bookshelf in, door kitchens living_room, tv = 0]
  reference: |
    for _ in range(3):
        place("bookshelf", room=room("bedroom"))
    room("bathroom"), room("bathroom"), room("hall")
    door(room("kitchen"), room("living_room"))
    furnish(without=["tv"], clutter=0.1)
learning-18:
  level: hard
  request: >-
    Small company premises: a reception with two sofas, two private offices, and a meeting room where six chairs
    surround a table and a whiteboard is on the wall.
  facts:
    - sofas in reception = 2
    - rooms offices = 2
    - chairs in meeting_room = 6
    - chairs beside tables 6
    - whiteboard in meeting_room >= 1
    - whiteboard wall 1
  reference: |
    place("sofa", room=room("reception"), count=2)
    furnish([room("office"), room("office")])
    meeting = room("meeting_room", area=26)
    place("chair", around=place("conference_table", room=meeting, middle=True), count=6)
    place("whiteboard", room=meeting, against="wall")
learning-19:
  level: hard
  request: >-
    warehouse with 8 pallet racks in rows, a forklift and four barrels along the wall, plus an attached office that has
    a desk with a monitor on it
  facts:
    - pallet_rack in warehouses = 8
    - pallet_rack rows 8
    - forklift >= 1
    - barrel = 4
    - barrel wall 4
    - rooms offices = 1
    - desks in offices >= 1
    - monitor on desks 1
  reference: |
    hall, office = room("warehouse_floor"), room("office")
    place("pallet_rack", room=hall, rows="single", aisle=2.8, count=8)
    place("forklift", room=hall)
    place("barrel", room=hall, against="wall", count=4)
    place("monitor", on=place("desk", room=office))
learning-20:
  level: hard
  request: >-
    I'd like a 40 x 30 m park early in the morning. Put a statue in the centre, five benches along the paths, twelve
    birches, and a slide next to a swing. No pond.
  facts:
    - size 40 30 or size 30 40
    - hour 4 10
    - statue middle 1
    - bench = 5
    - bench along path 5
    - birch = 12
    - slide near swing 1
    - pond = 0
  reference: |
    ground(40, 30)
    style(time="morning", ground="grass")
    paths()
    place("statue", at=(20, 15))
    place("bench", along="path", count=5)
    place("slide", beside=place("swing"))
    place("birch", count=12)
learning-21:
  level: hard
  request: >-
    A corner shop with a stockroom behind it. On the shop floor there are five shelves, two display fridges against the
    wall and one checkout; the stockroom holds eight boxes. No trolleys.
  facts:
    - shelves in shops = 5
    - fridges in shops = 2
    - fridges wall 2
    - checkout = 1
    - boxes in storerooms = 8
    - trolley = 0
  reference: |
    shop, store = room("shop_floor", area=80), room("storeroom", area=20)
    place("shop_shelf", room=shop, count=5)
    place("display_fridge", room=shop, against="wall", count=2)
    place("checkout", room=shop)
    place("cardboard_box", room=store, count=8)
learning-22:
  level: hard
  request: >-
    An L-shaped bungalow with a living room, kitchen, bedroom and study. The study has a desk with a lamp on it, and
    outside in the garden there are three pines and a dog kennel.
  facts:
    - shape L
    - rooms living_room = 1
    - rooms kitchens = 1
    - rooms bedrooms = 1
    - desks in study >= 1
    - lamps on desks 1
    - pine in outside = 3
    - kennel|*kennel*|dog*house in outside >= 1
  reference: |
    floor_plan("L", garden=7)
    room("living_room"), room("kitchen"), room("bedroom")
    place("lamp", on=place("desk", room=room("study")))
    place("pine", within="outside", count=3)
    box("dog_kennel", size=(1, 0.8, 0.9), within="outside")
learning-23:
  level: hard
  request: >-
    A cafe with four round tables, three chairs at each, and a counter with a coffee machine on top. It also has a
    kitchen with two fridges, and a restroom.
  facts:
    - round_table|cafe_table = 4
    - every round_table|cafe_table has 3 chairs beside
    - chairs = 12
    - coffee_machine on counter|deli_counter 1
    - fridges in kitchens = 2
    - rooms restrooms >= 1
  reference: |
    cafe = room("cafe", area=70)
    place("chair", around=place("round_table", room=cafe, count=4), count=3)
    place("coffee_machine", on=place("counter", room=cafe))
    place("fridge", room=room("kitchen"), count=2)
    furnish(room("restroom"))
learning-24:
  level: hard
  request: >-
    Building site at dawn in light fog, 30 m square: two shipping containers, a skip with three traffic cones around
    it, six pallets in rows and a van, but no trees.
  facts:
    - size 30 30
    - hour 4 8
    - fog 0.05 0.5
    - shipping_container in outside = 2
    - traffic_cone = 3
    - traffic_cone near skip 3
    - pallets = 6
    - pallets rows 6
    - van >= 1
    - trees = 0
  reference: |
    ground(30, 30)
    style(time="dawn", fog="light")
    place("shipping_container", count=2)
    place("traffic_cone", around=place("skip"), count=3)
    place("pallet", rows="single", count=6)
    place("van")
learning-25:
  level: easy
  request: add two plants
  seed: 1
  base: |
    lounge = room("living_room", size=(6, 5))
    place("sofa", room=lounge)
    place("bookshelf", room=lounge)
    place("piano", room=lounge)
  facts: [plants = 2, only plants changed]
  reference: |
    lounge = room("living_room", size=(6, 5))
    place("sofa", room=lounge)
    place("bookshelf", room=lounge)
    place("piano", room=lounge)
    place("plant", room=lounge, count=2)
learning-26:
  level: easy
  request: Get rid of the barrels.
  seed: 2
  base: |
    ground(14, 12)
    place("crate", count=4)
    place("barrel", count=3)
    place("forklift")
  facts: [barrel = 0, only barrel changed]
  reference: |
    ground(14, 12)
    place("crate", count=4)
    place("forklift")
learning-27:
  level: medium
  request: move the printer next to the desk
  seed: 3
  base: |
    office = room("office", size=(7, 5))
    desk = place("desk", at=(1.5, 2.5))
    place("bookshelf", room=office)
    place("printer", at=(6, 4))
  facts: [printer = 1, printer beside desk 1, only printer changed]
  reference: |
    office = room("office", size=(7, 5))
    desk = place("desk", at=(1.5, 2.5))
    place("bookshelf", room=office)
    place("printer", beside=desk)
learning-28:
  level: medium
  request: make the table 2.4 m long
  seed: 4
  base: |
    dining = room("dining_room", size=(6, 5))
    place("dining_table", room=dining, middle=True, width=1.5)
    place("cabinet", room=dining)
    place("plant", room=dining, against="corner")
  facts: [tables = 1, long tables 2.4, only tables changed]
  reference: |
    dining = room("dining_room", size=(6, 5))
    place("dining_table", room=dining, middle=True, width=2.4)
    place("cabinet", room=dining)
    place("plant", room=dining, against="corner")
learning-29:
  level: hard
  request: Swap the bedroom's armchair for a desk, and put a laptop on it.
  seed: 5
  base: |
    bedroom, lounge = room("bedroom", size=(5, 4)), room("living_room", size=(5, 4), corner=(5, 0))
    door(bedroom, lounge)
    place("bed", room=bedroom)
    place("armchair", room=bedroom)
    place("sofa", room=lounge)
    place("armchair", room=lounge)
  facts:
    - armchair in bedroom = 0
    - armchair in living_room = 1
    - desk in bedroom = 1
    - laptop on desk 1
    - only armchair|desk|laptop changed
  reference: |
    bedroom, lounge = room("bedroom", size=(5, 4)), room("living_room", size=(5, 4), corner=(5, 0))
    door(bedroom, lounge)
    place("bed", room=bedroom)
    place("laptop", on=place("desk", room=bedroom))
    place("sofa", room=lounge)
    place("armchair", room=lounge)
learning-30:
  level: hard
  request: make it night, take away the statue and add three more benches near the fountain
  seed: 6
  base: |
    ground(24, 20)
    style(time="noon", fog="none", ground="grass")
    fountain = place("fountain", middle=True)
    place("bench", at=(3, 3))
    place("statue", at=(20, 16))
    place("birch", count=4)
  facts:
    [hour 20 24 or hour 0 5, statue = 0, bench = 4, bench near fountain 3, bench kept, only statue|bench changed]
  reference: |
    ground(24, 20)
    style(time="night", fog="none", ground="grass")
    fountain = place("fountain", middle=True)
    place("bench", at=(3, 3))
    place("birch", count=4)
    place("bench", near=fountain, count=3)
learning-31:
  level: easy
  request: Build this floor plan. It is 8 m wide.
  image: plans/learning-31.png
  facts: [rooms any = 2, doors = 1, joined 30/50 80/50, building 8 5]
  reference: |
    room("living_room", size=(5, 5)), room("bedroom", size=(3, 5), corner=(5, 0))
    door(at=(5, 1.5))
learning-32:
  level: medium
  request: the flat in this drawing, 10 metres from left to right
  image: plans/learning-32.png
  facts: [rooms any = 3, doors = 2, joined 30/50 80/20, joined 30/50 80/80, apart 80/20 80/80, building 10 7]
  reference: |
    room("living_room", size=(6, 7))
    room("kitchen", size=(4, 3), corner=(6, 0)), room("bedroom", size=(4, 4), corner=(6, 3))
    door(at=(6, 1.5)), door(at=(6, 5.5))
learning-33:
  level: medium
  request: Turn my sketch into a building 11 m wide.
  image: plans/learning-33.png
  facts: [rooms any = 3, doors = 2, shape L, joined 20/25 75/25, joined 20/25 20/80, building 11 8]
  reference: |
    room("living_room", size=(5, 4.5)), room("kitchen", size=(6, 4.5), corner=(5, 0))
    room("bedroom", size=(5, 3.5), corner=(0, 4.5))
    door(at=(5, 2)), door(at=(3.5, 4.5))
learning-34:
  level: hard
  request: an office laid out like this blueprint, which is 12 m across
  image: plans/learning-34.png
  facts:
    - rooms any = 5
    - doors = 4
    - joined 50/50 25/20
    - joined 50/50 80/20
    - joined 50/50 15/80
    - joined 50/50 70/80
    - apart 25/20 80/20
    - building 12 9
  reference: |
    room("hall", size=(12, 2), corner=(0, 3.5))
    room("meeting_room", size=(7, 3.5)), room("office", size=(5, 3.5), corner=(7, 0))
    room("office", size=(4, 3.5), corner=(0, 5.5)), room("open_office", size=(8, 3.5), corner=(4, 5.5))
    door(at=(2, 3.5)), door(at=(9, 3.5)), door(at=(2.5, 5.5)), door(at=(10, 5.5))
