"""The worlds that the benchmarks run in."""

import itertools

import simgen

FLAT = "a two-bedroom flat with a kitchen, a dining table and four chairs"


def valid_worlds(request: str, count: int) -> list[simgen.World]:
    family = simgen.write_family(request)
    trials = (family.attempt(seed) for seed in itertools.count())
    return list(itertools.islice((trial.world for trial in trials if trial.report.ok), count))
