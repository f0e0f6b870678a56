# Request: a 6 by 6 m yard with a crate
# Written by simgen's rule-based offline coder.

width = param("width", 6.0, low=3, high=12)
depth = param("depth", 6.0, low=3, high=12)

ground(width, depth)
style()

place("crate")
