"""The checks, which judge a built world and give findings that say how to repair its program.

`runner.check_world` runs every check in `runner.WORLD_CHECKS`. To add a check, write a module with a function from a
`CheckContext` to a `CheckResult`, as in `bounds.py`, and register it in `WORLD_CHECKS`.
"""
