"""The placement solver, which finds a pose for every object by sampling and backtracking.

`placement.PlacementSolver` is the search. It takes candidate poses from `poses` (in a space), `relations` (by another
object) and `patterns` (many copies), on the floor that `areas` says is open to each object. `layout.ObjectLayout`
accepts or rejects each candidate, by the collision tests of `boxes` and the grid of `reachability`.

The solver is conservative: it sees an object as a few boxes, and the floor as a grid. The checks share neither.
"""
