"""The rasteriser behind the robots' cameras: it intersects rays with exact shapes, sixteen pixels at a time.

A frame is divided into tiles of 4 x 4 pixels, and a tile is one SIMD vector. `pipeline.render_frame` does this:

1. The bounding boxes of groups of objects, of objects and then of parts are projected, sixteen at a time. A box that
   covers no pixel's centre is culled (`culling.py`).
2. Objects are drawn from front to back, and an object or part that is occluded in all its tiles is skipped.
3. Inverse depth is linear across a plane, so a convex part is a minimum over its front planes and a maximum over its
   back planes. A round part adds one square root. Only meshes, ceilings and the floor's colours are triangles
   (`primitives.py`).
4. Textures and haze are applied once to each finished pixel (`shading.py`).

The last bits of a depth can differ between kinds of processor. The sensors are in `simgen.sim.sensors.cameras`.
"""
