"""Seeds and random streams that are the same in every process."""

import hashlib
import random


def derive_seed(seed: int, *labels: str | int) -> int:
    """Return a seed for one named purpose. It has 48 bits, so any JSON reader holds it exactly."""
    text = "/".join(str(part) for part in (seed, *labels))
    return int.from_bytes(hashlib.sha256(text.encode()).digest()[:6], "big")


def random_stream(seed: int, *labels: str | int) -> random.Random:
    """Return a random generator for one named purpose, which no other use of randomness can disturb."""
    return random.Random(derive_seed(seed, *labels))
