"""A world in MuJoCo or PyBullet."""
