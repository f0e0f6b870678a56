"""Formatting counts and truncated lists for messages."""

from collections.abc import Iterable


def pluralize(count: int, noun: str, plural: str | None = None) -> str:
    """Return a count with its noun, such as "1 world" or "1,200 worlds". `plural` is for an irregular noun."""
    if count == 1:
        return f"1 {noun}"
    return f"{count:,} {plural or noun + 's'}"


def join_limited(items: Iterable[object], limit: int, separator: str = ", ") -> str:
    """Join the first `limit` items and count the rest, as in "a, b, c and 4 more"."""
    texts = [str(item) for item in items]
    shown = separator.join(texts[:limit])
    if len(texts) <= limit:
        return shown
    return f"{shown} and {len(texts) - limit:,} more"


def limit_lines(lines: Iterable[object], limit: int, prefix: str = "") -> list[str]:
    """Return the first `limit` lines, and then "and 4 more" if any are left. Each begins with `prefix`."""
    texts = [str(line) for line in lines]
    shown = texts[:limit]
    if len(texts) > limit:
        shown.append(f"and {len(texts) - limit:,} more")
    return [prefix + line for line in shown]
