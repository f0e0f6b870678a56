"""The `navigation` check: the robot can get everywhere that matters, and can finish every episode.

Areas measure free space, which is the floor on which the body's centre can be. An area is "large" from 5% of all the
free space, with that threshold clamped to between 4 and 100 m². Water and regions that are not drivable are obstacles,
unless a later region bridges them.

These are errors, by the module that finds them:

- `check`: an episode's start or goal is obstructed, it has no route, or the oracle cannot drive it. Or too few
  episodes can be sampled.
- `reachability`: the body can reach under half of a room's free floor. Or a large region is cut off by objects, or by
  a gap that is too narrow.
- `barriers`: an open door cannot be passed, even if there is another way around.
- `terrain`: a large piece of raised ground is a third of all the floor or more. If it is less, it is a warning.

Of the other cut-off regions of 2 m² or more, the largest gets a warning. There is no warning for the inside of a single
object if it is under 25 m², nor for the ground beyond a closed door.
"""
