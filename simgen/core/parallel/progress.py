"""The callback through which long work reports how far it has got."""

from collections.abc import Callable

Progress = Callable[[str, int, int, str], None]
"""Called with a task's name, the units done, the total units, and a short note."""


def no_progress(task: str, done: int, total: int, note: str) -> None:
    """Report nothing."""


def with_task_name(progress: Progress, task: str) -> Progress:
    """Return a callback that passes every report on to `progress` under one task's name."""
    return lambda _, done, total, note: progress(task, done, total, note)
