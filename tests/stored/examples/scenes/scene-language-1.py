clutter = param("clutter", 0.5, low=0, high=1)
style()
floor_plan("L")

kitchen, living = room("kitchen", area=20), room("living_room")
door(kitchen, living, width=1.4)
room("bedroom"), room("bathroom"), room("hall")

table = place("dining_table", room=kitchen, middle=True)
place("chair", around=table, count=4)
box("cake", size=(0.3, 0.3, 0.1), on=table)
furnish(clutter=clutter)
