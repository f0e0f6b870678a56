"""Changes to a scene that has been solved, which move as little as they can.

`keep` solves a scene in the middle of its program and pins each object to its pose. `edits` then moves, resizes and
replaces pinned objects, and `annexes` adds rooms. `displacement` releases the pinned objects that are in the way.
"""
