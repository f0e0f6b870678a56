"""The engines, which carry out the robots' motions.

`fast.py` sweeps a disc against outlines. `contact.py` is the engine with contact dynamics: it picks what one step may
touch from a `layout.py`, and has `controller.py` drive a force-limited body through that in a `solver.py`, which is
`mujoco_solver.py` or `bullet_solver.py`.
"""
