clutter = param("clutter", 0.5, low=0, high=1)

style(time="dusk")
floor_plan()

study = room("study", area=random.uniform(13.5, 17.5))
desk = place("desk", room=study)
place("armchair", room=study, count=2)
place("laptop", on=desk, middle=True)
furnish(clutter=clutter)
