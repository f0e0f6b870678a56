"""Running tasks in worker processes, and reporting their progress."""
