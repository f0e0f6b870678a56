"""Tracing a drawn floor plan into a scene program.

The stages, in order. Up to `rooms`, lengths are in the pixels of the rectified drawing.

1. `binarize`: the picture is rectified, and its lines are separated from the paper.
2. `wall_mask`: several guesses at which lines are walls. They may be solid, hatched, double or single, ruled or
   freehand, dark or faint.
3. `segments`: each mask becomes straight wall segments.
4. `wall_graph` and `leaks`: the segments are joined, and their gaps are bridged. A gap is a door, or with fine lines
   along it in an outer wall a window. Lines that stop short of a corner by up to half a door's width are closed.
5. `rooms`: the faces of the graph become rooms. Dimension lines, furniture, borders and title blocks are dropped.
6. `tracer` runs those for each mask, keeps the best result, and refuses a picture that is not a plan.
7. `request` gives the scale, `rectilinear` turns slanted walls into steps, and `layout` fits the doors and windows.
8. `program` gives each room a kind, and writes the program.

`comparison` checks rooms against the drawing by an independent method, and `overlay` draws the result. `plan` holds it
all together, and `coder` offers it to the repair loop, by itself or as a start for a model.
"""
