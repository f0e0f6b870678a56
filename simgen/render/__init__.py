"""Pictures of worlds, drawn on the CPU with no OpenGL.

There are two rasterisers. `preview/` draws one good-looking picture for people and critics, and `camera/` draws the
robots' observations as fast as it can. Both take their floors and poses from `geometry.py`, their light from
`lighting.py` and their materials from `simgen.world.materials`. `pictures.py` has the functions that users call.
"""
