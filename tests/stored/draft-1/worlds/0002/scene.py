side = param("side", 6, low=4, high=9)
n = param("crates", 2, low=0, high=5)
ground(side, side)
place("crate", count=n)
