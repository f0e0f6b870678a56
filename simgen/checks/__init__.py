"""The checks, which judge a built world and give findings that say how to repair its program.

`runner.check_world` runs those in `runner.WORLD_CHECKS`. To add one, write a module with a function from a
`CheckContext` to a `CheckResult`, as in `bounds.py`, and add a line for it there.
"""
