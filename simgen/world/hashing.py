"""The rounded, canonical form in which content is stored and hashed."""

import hashlib
import json
from functools import lru_cache


def round_canonical(value: float) -> float:
    """Round a length to a tenth of a millimetre, or an angle to 0.0001 degrees. The result is never -0.0."""
    return round(float(value), 4) + 0.0


# Parts share most of their numbers, and looking one up is several times quicker than rounding it.
_round_cached = lru_cache(maxsize=1 << 14)(round_canonical)


def content_digest(content: object) -> str:
    """The SHA-256 of nested lists of strings and numbers, with every number rounded."""
    text = json.dumps(_canonical(content), separators=(",", ":"))
    return hashlib.sha256(text.encode()).hexdigest()


def _canonical(value: object) -> object:
    if isinstance(value, (list, tuple)):
        return [_round_cached(item) if type(item) is float else _canonical(item) for item in value]
    if isinstance(value, (int, float)) and not isinstance(value, bool):
        return round_canonical(value)
    return value
