"""The engines with contact dynamics: a force-limited body in MuJoCo's or PyBullet's solver."""
