"""The `request` check: a world has what its request asked for. It measures the world, and never reads the program."""
