"""Tracing a drawn floor plan into a scene program.

The stages, in order. Up to `rooms`, lengths are in the pixels of the rectified drawing.

1. `binarize`: the picture is rectified, and its lines are separated from the paper.
2. `wall_mask`: several guesses at which lines are walls. They may be solid, hatched, double or single, ruled or
   freehand, dark or faint.
3. `segments`: each mask becomes straight wall segments.
4. `wall_graph` and `leaks`: the segments are joined, and their gaps are bridged. A gap is a door, or a window if it
   is in an outer wall and fine lines run along it. Corners that are open by up to half a door's width are closed.
5. `rooms`: the faces of the graph become rooms. Dimension lines, furniture, borders and title blocks are dropped.
6. `tracer` runs stages 3 to 5 for each mask, keeps the best result, and refuses a picture that is not a plan.
7. `request` gives the scale, `rectilinear` turns slanted walls into steps, and `layout` fits the doors and windows.
8. `program` gives each room a kind, and writes the program.

`comparison` checks rooms against the drawing by an independent method. `plan` runs the pipeline and draws the overlay.
`coder` offers the tracer to the repair loop, by itself or as a starting point for a model.
"""
