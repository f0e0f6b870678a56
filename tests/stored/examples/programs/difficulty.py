import simgen

scene = simgen.Family("""
ground(12, 8)
wall((7, 0), (7, 3))
wall((7, 3.8), (7, 8))
episode(start=(5, 7), goal=(9, 7))
""")
difficulty = scene.build().difficulty
assert (difficulty.narrowest_gap, difficulty.dead_ends) == (0.8, 1)
