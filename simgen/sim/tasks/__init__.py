"""The tasks: what the episodes are, how far the goal is, and when the robot has arrived."""
