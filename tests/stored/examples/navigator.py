from navigator import Navigator

navigator = Navigator(mount=(-0.03, 0, 0))  # the lidar's x, y and yaw on the robot


def every_period(scan, pose, goal):
    limits = {"range_min": scan.range_min, "range_max": scan.range_max}
    return navigator.step(scan.ranges, scan.angle_min, scan.angle_increment, pose, goal, **limits)
