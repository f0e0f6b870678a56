"""Confidence intervals and tests: for the episodes of an evaluation, the seeds of an experiment and a benchmark.

SciPy takes half a second to import, so each function imports what it uses.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

CONFIDENCE = 0.95
RATES = (0.0, 1.0)
"""The range of a rate."""
DIFFERENCES = (-1.0, 1.0)
"""The range of a difference between two rates."""


@dataclass(frozen=True)
class Estimate:
    """A mean over the seeds of an experiment, with its 95% confidence interval.

    Attributes:
        value: The mean.
        low: The lower end of the interval, or None if there is only one seed.
        high: The upper end of the interval, or None if there is only one seed.

    Example:
        >>> import simgen
        >>> lead = simgen.Estimate(value=0.06, low=0.02, high=0.11)
        >>> lead.low > 0
        True
    """

    value: float
    low: float | None
    high: float | None


def binomial_interval(hits: int, trials: int) -> tuple[float, float]:
    """Wilson's 95% interval for a proportion of independent trials."""
    from scipy.stats import binomtest

    if trials == 0:
        return RATES
    low, high = binomtest(hits, trials).proportion_ci(CONFIDENCE, method="wilson")
    return float(low), float(high)


def mcnemar_p(wins: int, losses: int) -> float:
    """The exact two-sided p-value of a paired difference, from the pairs that only one side got right."""
    from scipy.stats import binomtest

    if wins + losses == 0:
        return 1.0
    return float(binomtest(wins, wins + losses).pvalue)


def clustered_interval(values: ArrayLike, worlds: ArrayLike, confidence: float) -> tuple[float, float]:
    """Wilson's interval for the mean of `values` in 0..1, at their effective sample size.

    The variance is cluster-robust, with a cluster for each of the `worlds`, and is never less than the variance
    for independent episodes. With a single world, each episode is a cluster of its own.
    """
    scores = np.asarray(values, dtype=np.float64)
    count = len(scores)
    if count == 1:
        return RATES
    mean = float(scores.mean())
    _, clusters = np.unique(worlds, return_inverse=True)
    residuals = np.bincount(clusters, scores - mean) if clusters.any() else scores - mean
    num_clusters = len(residuals)
    clustered_variance = num_clusters / (num_clusters - 1) * float(residuals @ residuals) / count**2
    variance = max(clustered_variance, float(scores.var()) / count)
    effective_size = mean * (1 - mean) / variance if variance > 1e-20 else count
    return _wilson_student_interval(mean, effective_size, num_clusters - 1, confidence)


def interquartile_mean(values: ArrayLike, episodes: int, bounds: tuple[float, float] = RATES) -> Estimate:
    """The 25% trimmed mean of one value per seed. Each value is itself a mean over `episodes` episodes."""
    return _trimmed_mean(values, 0.25, episodes, bounds)


def plain_mean(values: ArrayLike, episodes: int, bounds: tuple[float, float] = RATES) -> Estimate:
    """The mean of one value per seed. Each value is itself a mean over `episodes` episodes."""
    return _trimmed_mean(values, 0.0, episodes, bounds)


def _trimmed_mean(values: ArrayLike, trim: float, episodes: int, bounds: tuple[float, float]) -> Estimate:
    """A trimmed mean, with an interval that stays within `bounds`.

    The interquartile mean is that of Agarwal et al. (arXiv 2108.13264). Their percentile bootstrap never leaves the
    range of the seeds, so with two seeds its coverage is only 50%. Student's interval (for a trimmed mean, Tukey
    and McLaughlin's) has the right width but can exceed the bounds. Here it is inverted like Wilson's interval:
    the variance is assumed to shrink towards the bounds, as that of any bounded quantity must.
    """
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
    normalized = (value - lowest) / width
    bernoulli_variance = max(normalized * (1 - normalized), resolution / width)
    effective_size = bernoulli_variance / (variance / width**2)
    low, high = _wilson_student_interval(normalized, effective_size, kept - 1, CONFIDENCE)
    return Estimate(value, lowest + width * low, lowest + width * high)


def _wilson_student_interval(
    mean: float, trials: float, degrees_of_freedom: int, confidence: float
) -> tuple[float, float]:
    """The true means m that are within t standard errors, sqrt(m (1 - m) / trials), of an observed `mean`.

    SciPy's Wilson interval takes only whole numbers of trials, and the normal quantile in place of Student's.
    """
    from scipy.special import stdtrit

    weight = float(stdtrit(degrees_of_freedom, (1 + confidence) / 2)) ** 2 / trials
    middle = (mean + weight / 2) / (1 + weight)
    half_width = math.sqrt(max(0.0, weight * mean * (1 - mean)) + weight**2 / 4) / (1 + weight)
    # Clamp rounding errors, so that the interval contains the mean and lies in 0..1.
    return max(0.0, min(mean, middle - half_width)), min(1.0, max(mean, middle + half_width))
