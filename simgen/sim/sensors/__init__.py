"""The `route` sensor: a map made from the lidar and odometry, and the way to the goal that it suggests."""
