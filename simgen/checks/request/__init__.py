"""The `request` check: a world has what its request asked for. It measures the world, and not the program.

- A count holds if the number in the world, room or region is in its range.
- The ground's sides may be 2% off (in either order), the floor area 5%, an object's size 10% and a room's area 20%.
- A door holds if an open one has those kinds of room on its two sides.
- Each relation, such as "on" or "facing", has its limit in `placings._RULES`. Three or more objects around another
  must not all be on one side. Outdoors, the edge of the ground counts as a wall.

The check compares a world with the coder's reading of the request, and cannot tell if that reading is wrong. It does
not measure words for density or size, or the palette. It is `not_run` if a parameter that the request fixed is changed.
"""
