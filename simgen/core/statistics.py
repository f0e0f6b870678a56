"""Confidence intervals for a mean of values in 0..1.

How far a share, or a difference between two, can be trusted.

Means over seeds with 95% intervals that stay within the range of what is measured.

The interquartile mean is that of Agarwal et al. (arXiv 2108.13264). Their percentile bootstrap never leaves the range
of the seeds, so with two it covers the truth half the time. Student's interval, for a trimmed mean that of Tukey and
McLaughlin, has the right width but can pass the ends of the range. Here it is inverted as Wilson's interval is:
the variance is taken to shrink towards the ends, as that of any bounded quantity must.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike


def clustered_interval(values: ArrayLike, worlds: ArrayLike, confidence: float) -> tuple[float, float]:
    """Wilson's interval for the mean of `values` in 0..1, at the number of independent trials that they are worth.

    The variance comes from the spread between worlds, and is never taken as less than independent episodes would give.
    With a single world, each episode counts for itself.
    """
    scores = np.asarray(values, dtype=np.float64)
    count, mean = len(scores), float(scores.mean())
    if count == 1:
        return 0.0, 1.0
    clusters = np.unique(worlds, return_inverse=True)[1]
    residuals = np.bincount(clusters, scores - mean) if clusters.any() else scores - mean
    units = len(residuals)
    variance = max(units / (units - 1) * float(residuals @ residuals) / count**2, float(scores.var()) / count)
    worth = mean * (1 - mean) / variance if variance > 1e-20 else count
    return wilson_interval(mean, worth, units - 1, confidence)


def wilson_interval(mean: float, trials: float, degrees_of_freedom: int, confidence: float) -> tuple[float, float]:
    """The true means m that are within t standard errors, sqrt(m (1 - m) / trials), of an observed `mean`.

    SciPy's own takes only whole numbers of trials, and the normal quantile in place of Student's.
    """
    from scipy.special import stdtrit

    weight = float(stdtrit(degrees_of_freedom, (1 + confidence) / 2)) ** 2 / trials
    middle = (mean + weight / 2) / (1 + weight)
    half = math.sqrt(max(0.0, weight * mean * (1 - mean)) + weight**2 / 4) / (1 + weight)
    # The interval holds the mean and lies in 0..1, but for rounding.
    return max(0.0, min(mean, middle - half)), min(1.0, max(mean, middle + half))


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


_CONFIDENCE = 0.95
_QUARTER = 0.25

RATES = (0.0, 1.0)
DIFFERENCES = (-1.0, 1.0)


@dataclass(frozen=True)
class Estimate:
    """A `value` with its 95% interval, from `low` to `high`. One seed gives no interval, and both are None."""

    value: float
    low: float | None
    high: float | None


def interquartile_mean(values: ArrayLike, episodes: int, bounds: tuple[float, float] = RATES) -> Estimate:
    """The mean once a quarter of the values, rounded down, is dropped from each end. Each is over `episodes`."""
    return _trimmed_mean(values, _QUARTER, episodes, bounds)


def plain_mean(values: ArrayLike, episodes: int, bounds: tuple[float, float] = RATES) -> Estimate:
    """The mean of a value for each seed. Each is over `episodes`."""
    return _trimmed_mean(values, 0.0, episodes, bounds)


def _trimmed_mean(values: ArrayLike, trim: float, episodes: int, bounds: tuple[float, float]) -> Estimate:
    from scipy import stats

    sample = np.asarray(values, dtype=np.float64)
    value = float(stats.trim_mean(sample, trim))
    if len(sample) < 2:
        return Estimate(value, None, None)
    kept = len(sample) - 2 * int(trim * len(sample))
    winsorized = stats.mstats.winsorize(sample, limits=(trim, trim))
    # Yuen's form, which for an untrimmed sample is the usual variance of a mean.
    variance = float(winsorized.var()) * len(sample) / (kept * (kept - 1))
    # Seeds that tie are only known to differ by less than one episode.
    resolution = 1 / episodes
    variance = max(variance, resolution**2 / len(sample))

    lowest, highest = bounds
    width = highest - lowest
    share = (value - lowest) / width
    share_variance = max(share * (1 - share), resolution / width)
    trials = share_variance / (variance / width**2)
    low, high = wilson_interval(share, trials, kept - 1, _CONFIDENCE)
    return Estimate(value, lowest + width * low, lowest + width * high)
