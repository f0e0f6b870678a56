"""The placement solver: from orders to the pose of every object."""
