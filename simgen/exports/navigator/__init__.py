"""Drives a robot with an exported simgen policy. It needs NumPy and onnxruntime, and nothing of simgen.

    navigator = Navigator()
    speed, turn = navigator.step(scan.ranges, scan.angle_min, scan.angle_increment, pose=(x, y, yaw), goal=(4, 2))

Units are those of ROS: metres, radians and seconds, with angles counter-clockwise.
"""

from .driving import Navigator

__all__ = ["Navigator"]
