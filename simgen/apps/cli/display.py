"""What the commands show: progress and messages on standard error, results on standard output.

The library's messages name Python keywords, which are shown here as the matching flags.
"""

import json
import logging
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from rich import progress as bars
from rich.console import Console

from simgen.core.parallel.progress import Progress

_KEYWORD = re.compile(r"`(?P<name>[\w.]+)=(?P<value>[^`\n]*)`")

# Each keyword's flag. Listed here are the keywords named unlike their flags, and `register_flags` adds the rest.
_flags = {
    "body": "--robot",
    "sampling": "--episodes",
    "worlds": "--world",
    "Budget.rounds": "--max-rounds",
    "Budget.tokens": "--max-tokens",
    "Budget.minutes": "--max-minutes",
    "Budget.request_tokens": "--request-tokens",
    "Budget.request_minutes": "--request-minutes",
    "Budget.reply_tokens": "--reply-tokens",
    "Budget.reply_seconds": "--reply-seconds",
}


def register_flags(command: Any) -> None:
    """Note the flags of a Click command and its subcommands. Other keywords, such as a scene call's, are left alone."""
    for parameter in command.params:
        for flag in parameter.opts:
            if flag.startswith("--"):
                _flags.setdefault(flag.removeprefix("--").replace("-", "_"), flag)
    for subcommand in getattr(command, "commands", {}).values():
        register_flags(subcommand)


def with_flags(message: str) -> str:
    """Rewrite `out=` as --out, `force=True` as --force, `tools=False` as --no-tools and `at=(1, 2)` as --at 1,2."""
    return _KEYWORD.sub(_as_flag, message)


def _as_flag(keyword: re.Match[str]) -> str:
    flag = _flags.get(keyword["name"])
    value = keyword["value"].strip("\"'")
    if flag is None:
        return keyword[0]
    if value.startswith("("):
        value = value.strip("()").replace(", ", ",")
    if value in ("", "True"):
        return flag
    if value == "False":
        return flag.replace("--", "--no-", 1)
    return f"{flag} {value}"


_SECONDS_BETWEEN_LINES = 10.0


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
    """A log handler that shows each of the library's messages once."""

    def __init__(self) -> None:
        super().__init__(logging.INFO)
        self._shown: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        text = record.getMessage()
        if text not in self._shown:
            self._shown.add(text)
            messages.print(text, style="yellow" if record.levelno >= logging.WARNING else "dim")


@contextmanager
def progress_display() -> Iterator[Progress]:
    """Show the library's messages, and yield a progress callback: bars in a terminal, and else occasional lines."""
    logger = logging.getLogger("simgen")
    handler = _LogLines()
    level = logger.level
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
    try:
        if messages.is_terminal:
            with _progress_bars() as progress:
                yield progress
        else:
            yield _progress_lines()
    finally:
        logger.removeHandler(handler)
        logger.setLevel(level)


@contextmanager
def _progress_bars() -> Iterator[Progress]:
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


def _progress_lines() -> Progress:
    last_shown: dict[str, float] = {}

    def update(task: str, done: int, total: int, note: str) -> None:
        now = time.monotonic()
        is_due = now - last_shown.setdefault(task, now) >= _SECONDS_BETWEEN_LINES
        if is_due or done == total > 1:
            last_shown[task] = now
            suffix = f" ({note})" if note else ""
            messages.print(f"{task}: {done:,} of {total:,}{suffix}")

    return update
