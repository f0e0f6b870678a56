"""The exceptions that simgen raises on purpose, and help for wording them."""

import difflib
from collections.abc import Iterable


class SimgenError(Exception):
    """The base of every error that simgen raises on purpose."""


class InputError(SimgenError, ValueError):
    """An argument or a file is not usable. The message names the cause and a remedy."""


class CrashError(SimgenError):
    """A program that was doing part of the work ended before that was done."""


class ModelError(SimgenError):
    """A language or vision model could not be reached, or refused the call."""

    purpose: str | None = None
    """What the call was for, such as "coder" or "critic"."""

    @property
    def is_final(self) -> bool:
        """Whether the job's other requests would only meet the same fault."""
        return False


class KeyRefusedError(ModelError):
    """A provider refused the key, so no later call can succeed."""

    @property
    def is_final(self) -> bool:
        return True


class ContextError(ModelError):
    """The messages were more than the model can read at once."""


class NoToolsError(ModelError):
    """The model or its server does not take tools."""


class NoPicturesError(ModelError):
    """The model or its server does not take pictures."""

    @property
    def is_final(self) -> bool:
        """A coder can still do the requests that have no picture."""
        return self.purpose == "critic"


class TooManyPicturesError(NoPicturesError):
    """It takes pictures, but not so many in one call."""


class BudgetError(ModelError):
    """The rounds, tokens or time of a request, or of the `whole_job`, have run out."""

    def __init__(self, message: str, whole_job: bool = False) -> None:
        super().__init__(message)
        self.whole_job = whole_job

    @property
    def is_final(self) -> bool:
        return self.whole_job


def is_interruption(error: BaseException) -> bool:
    """Whether it is Ctrl-C or a fault of the machine. A plain `SimgenError` is one, such as a dead worker."""
    is_fault = isinstance(error, OSError | MemoryError | CrashError) or type(error) is SimgenError
    return is_fault or not isinstance(error, Exception)


def printable(text: str) -> str:
    """Untrusted text on one line, with a space for each control character."""
    return "".join(character if character.isprintable() else " " for character in text)


def nearest(name: str, valid: Iterable[str], count: int = 3, cutoff: float = 0.0) -> list[str]:
    """The valid names most like `name`, best first."""
    return difflib.get_close_matches(name[:80], sorted(valid), n=count, cutoff=cutoff)


def unknown(kind: str, name: object, valid: Iterable[str]) -> str:
    """A message for a name that is not among the valid ones: all of them if few, else the nearest."""
    names, text = sorted(valid), str(name)[:80]
    if not names:
        return f"Unknown {kind} {text!r}: there are none."
    if len(names) > 12:
        return f"Unknown {kind} {text!r}. The nearest are: {', '.join(nearest(text, names))}."
    close = nearest(text, names, 1, cutoff=0.6)
    hint = f" Did you mean {close[0]!r}?" if close else ""
    return f"Unknown {kind} {text!r}.{hint} Choose from: {', '.join(names)}."


def require_whole(name: str, value: object, least: int) -> None:
    """Refuse an argument that is not a whole number of at least `least`."""
    if isinstance(value, bool) or not hasattr(value, "__index__") or value.__index__() < least:
        raise InputError(f"{name} must be a whole number of at least {least}, not {value!r}.")
