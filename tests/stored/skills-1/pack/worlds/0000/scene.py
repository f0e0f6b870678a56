ground(8, 8)
crates(2)
