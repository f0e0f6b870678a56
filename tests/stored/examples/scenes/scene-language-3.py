top = part("box", (0.7, 1.6, 0.04), at=(0, 0, 0.72), surface=True, material="wood")
legs = part("cylinder", (0.06, 0.06, 0.72), at=(0.3, 0.7, 0), mirror="xy", colour="#40444a")
asset("lab_bench", [top, legs], mass=30, colour="#d9d4c7")

bench = place("lab_bench")
place("stool", around=bench)
place("laptop", on=bench)
group("station", bench)

place("station", room=room("lab", size=(9, 7)), rows="single", aisle=1.6, yaw=0)
