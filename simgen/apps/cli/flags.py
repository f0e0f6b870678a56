"""The library's messages name Python keywords. On the command line they are shown as the matching flags."""

import re
from typing import Any

_KEYWORD = re.compile(r"`(?P<name>[\w.]+)=(?P<value>[^`\n]*)`")

# Each keyword's flag. Those listed here have another name than their flag, and `register_flags` adds the rest.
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
