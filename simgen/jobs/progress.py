"""How long work tells its caller how far it has got."""

from collections.abc import Callable

Progress = Callable[[str, int, int, str], None]
"""Called with a task's name, the units done, the units in all, and a short note."""


def silent(task: str, done: int, total: int, note: str) -> None:
    """Report nothing."""
