"""The batched simulator, and its Gymnasium and Stable-Baselines3 environments.

To follow one step, start at `envs.py`, which calls `Simulator.step` in `simulator.py`. That goes through, in order:

1. `drive.py`, which turns actions into arcs;
2. `engines/`, which drive those arcs as far as the world allows;
3. `drive.py` again, whose odometry measures the motion;
4. `tasks/`, which measure the distance to the goal and test for arrival;
5. `terminations.py` and `rewards.py`;
6. `sensors/`, which fill the observations.

These share a `SimContext`, and pass their results through the state array of `state.py`. `registry.py` lists the tasks,
engines and sensors. At a reset `levels.py` chooses the episode, and `scene_cache.py` loads its world.
"""
