"""The rasteriser behind the robots' cameras: rays meet the exact shapes of a world, sixteen pixels at a time.

A frame is tiles of 4 x 4 pixels, and a tile is one SIMD vector. `pipeline.render_frame` does this:

1. The bounding boxes of groups of objects, of objects and then of parts are projected, sixteen at a time. One that
   covers no pixel's centre is culled (`culling.py`).
2. Objects are drawn from front to back, and an object or part whose tiles are already nearer is skipped.
3. Inverse depth is linear across a plane, so a convex part is a minimum over its front planes and a maximum over its
   back planes. A round part adds one square root. Only meshes, ceilings and the floor's colours are triangles
   (`primitives.py`).
4. Textures and haze are applied once to each finished pixel (`shading.py`).

The last bits of a depth can differ between kinds of processor. `simgen.sim.sensors.cameras` makes sensors of this.
"""
