"""The exceptions that simgen raises on purpose, and helpers for wording them."""

import difflib
from collections.abc import Iterable

_MAX_NAME_LENGTH = 80
_MAX_CHOICES_LISTED = 12


class SimgenError(Exception):
    """The base class of every error that simgen raises on purpose.

    Example:
        >>> import simgen
        >>> try:
        ...     simgen.load_pack("missing")
        ... except simgen.SimgenError as error:
        ...     print(error)
        There is no pack at missing: that is not a folder.
    """


class InputError(SimgenError, ValueError):
    """An error in an argument or a file. The message names the cause and a remedy.

    Example:
        >>> import simgen
        >>> try:
        ...     simgen.build("maze", "mazes", count=0)
        ... except simgen.InputError as error:
        ...     print(error)
        count must be a whole number of at least 1, not 0.
    """


class CrashError(SimgenError):
    """The error for an external program, such as Blender, that ended before its work was done."""


class ModelError(SimgenError):
    """The error for a language or vision model that could not be reached, refused a call or ran out of budget.

    Attributes:
        purpose: What the call was for, such as "coder" or "critic". None if that is not known.

    Example:
        >>> import simgen
        >>> error = simgen.ModelError("The server did not answer.")
        >>> error.is_final
        False
    """

    purpose: str | None = None

    @property
    def is_final(self) -> bool:
        """Whether the job's other requests would fail in the same way, so that the job should stop."""
        return False


class KeyRefusedError(ModelError):
    """The error for an API key that the provider refused. No later call can succeed."""

    @property
    def is_final(self) -> bool:
        return True


class ContextError(ModelError):
    """The error for messages that exceed the model's context window."""


class NoToolsError(ModelError):
    """The error for a model or server that does not support tool calls."""


class NoPicturesError(ModelError):
    """The error for a model or server that does not accept images."""

    @property
    def is_final(self) -> bool:
        # A coder can still serve the requests that have no picture.
        return self.purpose == "critic"


class TooManyPicturesError(NoPicturesError):
    """The error for a call with more images than the model accepts at once."""


class BudgetError(ModelError):
    """The error for a spent budget of rounds, tokens or time: the job's if `whole_job`, or else one request's."""

    def __init__(self, message: str, whole_job: bool = False) -> None:
        super().__init__(message)
        self.whole_job = whole_job

    @property
    def is_final(self) -> bool:
        return self.whole_job


def is_interruption(error: BaseException) -> bool:
    """Return whether an error is Ctrl-C or a fault of the machine, after which a job can be resumed.

    A plain `SimgenError`, such as that for a dead worker, counts as a fault of the machine.
    """
    if not isinstance(error, Exception):
        return True
    return isinstance(error, OSError | MemoryError | CrashError) or type(error) is SimgenError


def printable(text: str) -> str:
    """Return untrusted text on one line, with a space in place of each control character."""
    return "".join(character if character.isprintable() else " " for character in text)


def nearest(name: str, valid: Iterable[str], count: int = 3, cutoff: float = 0.0) -> list[str]:
    """Return the valid names that are most like `name`, best first."""
    return difflib.get_close_matches(name[:_MAX_NAME_LENGTH], sorted(valid), n=count, cutoff=cutoff)


def unknown(kind: str, name: object, valid: Iterable[str]) -> str:
    """Return the message for an unknown name. It lists all valid names if they are few, and else the nearest."""
    names = sorted(valid)
    text = str(name)[:_MAX_NAME_LENGTH]
    if not names:
        return f"Unknown {kind} {text!r}: there are none."
    if len(names) > _MAX_CHOICES_LISTED:
        return f"Unknown {kind} {text!r}. The nearest are: {', '.join(nearest(text, names))}."
    close = nearest(text, names, 1, cutoff=0.6)
    hint = f" Did you mean {close[0]!r}?" if close else ""
    return f"Unknown {kind} {text!r}.{hint} Choose from: {', '.join(names)}."


def require_whole(name: str, value: object, least: int) -> None:
    """Raise `InputError` unless an argument is a whole number of at least `least`."""
    if isinstance(value, bool) or not hasattr(value, "__index__") or value.__index__() < least:
        raise InputError(f"{name} must be a whole number of at least {least}, not {value!r}.")
