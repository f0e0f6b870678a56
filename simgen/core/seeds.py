"""Seeds and random streams that are the same in every process."""

import hashlib
import random


def derive_seed(seed: int, *labels: str | int) -> int:
    """A seed for one named purpose. It has 48 bits, so any JSON reader holds it exactly."""
    text = "/".join(str(part) for part in (seed, *labels))
    return int.from_bytes(hashlib.sha256(text.encode()).digest()[:6], "big")


def random_stream(seed: int, *labels: str | int) -> random.Random:
    """A random stream of its own for one named purpose, so that no other draw can shift it."""
    return random.Random(derive_seed(seed, *labels))
