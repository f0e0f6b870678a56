"""A workshop with an office and a yard. Try: simgen build examples/scenes/workshop.py --out packs/workshop --count 8"""

clutter = param("clutter", 0.5, low=0, high=1)

ground(14, 10)
shop = room("workshop", size=(8, 6))
office = room("office", size=(3.5, 4), corner=(8, 0))
door(shop, office)
door(shop, width=2)

for bench in place("desk", room=shop, count=2):
    place("stool", around=bench)
    box("toolbox", size=(0.25, 0.45, 0.2), on=bench, colour="#b23b30")
place("barrel", room=shop, against="corner", count=2)
place("crate", room=shop, count=round(10 * clutter))

desk = place("desk", room=office)
place("chair", around=desk)
place("lamp", on=desk)

place("tree", at=(12, 8))
place("bench", at=(10, 8.5), yaw=270)
