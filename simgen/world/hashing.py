"""The rounded, canonical form in which content is stored and hashed."""

import hashlib
import json
from functools import lru_cache


def round_canonical(value: float) -> float:
    """A length to a tenth of a millimetre, or an angle to 0.0001 degrees, and never -0.0."""
    return round(float(value), 4) + 0.0


# Parts share most of their numbers, and looking one up is several times quicker than rounding it.
_known = lru_cache(maxsize=1 << 14)(round_canonical)


def content_digest(content: object) -> str:
    """The SHA-256 of nested lists of strings and numbers, with every number rounded."""
    return hashlib.sha256(json.dumps(_canonical(content), separators=(",", ":")).encode()).hexdigest()


def _canonical(value: object) -> object:
    if isinstance(value, (list, tuple)):
        return [_known(item) if type(item) is float else _canonical(item) for item in value]
    if isinstance(value, (int, float)) and not isinstance(value, bool):
        return round_canonical(value)
    return value
