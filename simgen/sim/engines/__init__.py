"""The engines, which carry out the robots' motions.

`fast.py` sweeps a disc against outlines. `contact.py` is the engine with contact dynamics: for each step it selects the
nearby objects from the world's collision layout (`layout.py`), and `controller.py` drives a force-limited body among
them. The physics is behind the interface in `solver.py`, which `mujoco_solver.py` and `bullet_solver.py` implement.
"""
