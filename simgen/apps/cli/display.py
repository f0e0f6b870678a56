"""What the commands show: progress and messages on standard error, results on standard output."""

import json
import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from rich import progress as bars
from rich.console import Console

from simgen.apps.cli.flags import with_flags
from simgen.core.parallel.progress import Progress

_PLAIN_EVERY = 10.0


class _MessageConsole(Console):
    """A console for the library's messages, which shows the keywords in them as flags."""

    def print(self, *objects: Any, **options: Any) -> None:
        shown = [with_flags(each) if isinstance(each, str) else each for each in objects]
        super().print(*shown, **options)


messages = _MessageConsole(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)
results = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)


def print_json(document: object) -> None:
    results.file.write(json.dumps(document, indent=2) + "\n")


class _LogLines(logging.Handler):
    """Shows each of the library's messages once."""

    def __init__(self) -> None:
        super().__init__(logging.INFO)
        self._shown: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        if (text := record.getMessage()) not in self._shown:
            self._shown.add(text)
            messages.print(text, style="yellow" if record.levelno >= logging.WARNING else "dim")


@contextmanager
def progress_display() -> Iterator[Progress]:
    """Bars in a terminal, and a line now and then in a log file."""
    logger, handler = logging.getLogger("simgen"), _LogLines()
    level = logger.level
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
    try:
        if messages.is_terminal:
            with _bars() as progress:
                yield progress
        else:
            yield _plain_lines()
    finally:
        logger.removeHandler(handler)
        logger.setLevel(level)


@contextmanager
def _bars() -> Iterator[Progress]:
    columns = (
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(bar_width=24),
        bars.TaskProgressColumn(),
        bars.TimeElapsedColumn(),
        bars.TextColumn("{task.fields[note]}", markup=False),
    )
    tasks: dict[str, bars.TaskID] = {}
    with bars.Progress(*columns, console=messages, refresh_per_second=4, redirect_stdout=False) as live:

        def update(task: str, done: int, total: int, note: str) -> None:
            if task not in tasks:
                tasks[task] = live.add_task(task, note=note)
            live.update(tasks[task], completed=done, total=total, note=note)

        yield update


def _plain_lines() -> Progress:
    last: dict[str, float] = {}

    def update(task: str, done: int, total: int, note: str) -> None:
        now = time.monotonic()
        if now - last.setdefault(task, now) >= _PLAIN_EVERY or done == total > 1:
            last[task] = now
            messages.print(f"{task}: {done:,} of {total:,}{f' ({note})' if note else ''}")

    return update
