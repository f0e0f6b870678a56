"""A run's learning curves, from its record and its log."""

from collections.abc import Iterable
from itertools import takewhile

from simgen.learn.logs import Row
from simgen.learn.runs import RunRecord, TrainingRound

Curve = list[tuple[int, float]]
"""Points (steps, value), by rising steps."""


def learning_curves(record: RunRecord, rows: Iterable[Row]) -> dict[str, Curve]:
    """The `success`, `spl`, `reward` and `length` at each evaluation. The log's `rows` may be ahead of the record."""
    points: dict[str, dict[int, float]] = {"success": {}, "spl": {}, "reward": {}, "length": {}}
    for each in evaluated_rounds(record.history):
        points["success"][each.steps] = each.success or 0.0
        points["spl"][each.steps] = each.spl or 0.0
    for row in rows:
        for name, values in points.items():
            if (value := row[name]) is not None:
                values[int(row["steps"] or 0)] = value
    return {name: sorted(values.items()) for name, values in points.items()}


def evaluated_rounds(rounds: Iterable[TrainingRound]) -> list[TrainingRound]:
    """The rounds that have a success rate.

    A run stored without evaluations credits each episode to the round in which it started. After the first round
    whose episodes have not all ended, only rounds with no time-out have a rate, so those are left out.
    """
    return list(takewhile(lambda each: each.success is not None, (each for each in rounds if each.episodes)))


def rounds_to_resume(rounds: Iterable[TrainingRound]) -> list[TrainingRound]:
    """The rounds of a run that goes on. Its unfinished episodes will never end, so no round waits for them."""
    rounds = list(rounds)
    scored = set(evaluated_rounds(rounds))
    return [
        each if each in scored else TrainingRound(each.steps, each.seconds, 0, None, None, each.level)
        for each in rounds
    ]
