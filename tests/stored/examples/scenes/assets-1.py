ground(6, 6)
bench = place("garden table", width=1.8)
place("small_plant", on=bench)
