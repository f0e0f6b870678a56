size = param("size", 7.0, low=6, high=12)
clutter = param("clutter", 0.5, low=0, high=1)
ground(size, size)
place("crate", count=1 + round(2 * clutter))
