"""The interquartile mean, with percentile bootstrap intervals (Agarwal et al., arXiv 2108.13264)."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from simgen.kernel import Floats

_RESAMPLES = 20_000
_CONFIDENCE = 0.95


@dataclass(frozen=True)
class Estimate:
    """A `value` with its 95% interval, from `low` to `high`. One seed gives no interval, and both are None."""

    value: float
    low: float | None
    high: float | None


def interquartile_mean(values: ArrayLike) -> Floats:
    """Over the last axis: the mean once a quarter of the values, rounded down, is dropped from each end."""
    ordered = np.sort(np.asarray(values, dtype=np.float64))
    cut = ordered.shape[-1] // 4
    return np.asarray(ordered[..., cut : ordered.shape[-1] - cut].mean(axis=-1))


def bootstrapped(values: ArrayLike) -> Estimate:
    """The interquartile mean of a value for each seed. The seeds are resampled, always in the same way."""
    sample = np.asarray(values, dtype=np.float64)
    if len(sample) < 2:
        return Estimate(float(interquartile_mean(sample)), None, None)
    means = interquartile_mean(np.random.default_rng(0).choice(sample, (_RESAMPLES, len(sample))))
    low, high = np.quantile(means, [(1 - _CONFIDENCE) / 2, (1 + _CONFIDENCE) / 2]).tolist()
    return Estimate(float(interquartile_mean(sample)), low, high)


def student(values: ArrayLike) -> Estimate:
    """The mean with Student's interval. With a handful of seeds, the bootstrap's is too narrow, and this is not."""
    from scipy.special import stdtrit

    sample = np.asarray(values, dtype=np.float64)
    mean = float(sample.mean())
    if len(sample) < 2:
        return Estimate(mean, None, None)
    half = float(stdtrit(len(sample) - 1, (1 + _CONFIDENCE) / 2) * sample.std(ddof=1) / np.sqrt(len(sample)))
    return Estimate(mean, mean - half, mean + half)
