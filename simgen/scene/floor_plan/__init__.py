"""Floor plans: from a list of rooms to their outlines, doors, windows and walls.

`building.design_building` is the entry point. Unless the program gave the outlines, `search` samples partitions of a
rectangle from `partition`, and keeps the one that `connectivity` scores best. `openings` then positions the doors and
windows, and `walls` builds the walls around them.
"""
