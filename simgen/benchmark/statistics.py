"""How far a share, or a difference between two, can be trusted."""

import math

_Z = 1.959964


def binomial_interval(hits: int, n: int) -> tuple[float, float]:
    """Wilson's 95% interval for a share."""
    if n == 0:
        return 0.0, 1.0
    middle, spread = hits + _Z**2 / 2, _Z * math.sqrt(hits * (n - hits) / n + _Z**2 / 4)
    return max(0.0, (middle - spread) / (n + _Z**2)), min(1.0, (middle + spread) / (n + _Z**2))


def mcnemar_p(wins: int, losses: int) -> float:
    """The exact two-sided p of a paired difference, from the pairs that only one side got right."""
    tail = sum(math.comb(wins + losses, fewer) for fewer in range(min(wins, losses) + 1))
    return min(1.0, 2 * tail / (1 << (wins + losses)))
