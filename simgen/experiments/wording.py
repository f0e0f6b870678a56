"""Estimates as text."""

from simgen.experiments.statistics import Estimate


def percent(estimate: Estimate) -> str:
    return _worded(estimate, 100, ".1f")


def points(estimate: Estimate) -> str:
    """A difference of rates."""
    return _worded(estimate, 100, "+.1f")


def share(estimate: Estimate) -> str:
    return _worded(estimate, 1, ".3f")


def _worded(estimate: Estimate, scale: int, form: str) -> str:
    value = format(scale * estimate.value, form)
    if estimate.low is None or estimate.high is None:
        return value
    return f"{value} ({scale * estimate.low:{form}} to {scale * estimate.high:{form}})"
