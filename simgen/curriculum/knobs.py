"""The parameters of a source that a teacher may turn, and how far."""

import math
import random
from collections.abc import Mapping
from dataclasses import dataclass

from simgen.curriculum.source import Setting
from simgen.errors import InputError, unknown
from simgen.generation.family import Family
from simgen.world.parameters import ParameterValue


@dataclass(frozen=True)
class ParamRange:
    """It takes one of its `choices`, or else a number from `low` to `high`, which may have to be `whole`."""

    choices: tuple[ParameterValue, ...] = ()
    low: float = 0.0
    high: float = 0.0
    whole: bool = False

    def draw(self, rng: random.Random) -> ParameterValue:
        if self.choices:
            return rng.choice(self.choices)
        if self.whole:
            return rng.randint(int(self.low), int(self.high))
        return self._within(rng.uniform(self.low, self.high))

    def turned(self, value: ParameterValue, share: float, rng: random.Random) -> ParameterValue:
        """Moved by a `share` of its range, up or down, and by at least 1 if it is whole. A choice is drawn anew."""
        if self.choices or isinstance(value, str):
            return self.draw(rng)
        step = share * (self.high - self.low)
        if self.whole:
            return int(self._within(value + math.copysign(max(1, round(abs(step))), step)))
        return self._within(value + step)

    def _within(self, value: float) -> float:
        return float(min(max(round(value, 3), self.low), self.high))


def parameter_ranges(settings: Mapping[str, Setting], family: Family) -> dict[str, ParamRange]:
    """A knob for each setting, by name, once the program is known to take all of its values."""
    knobs = {}
    for name, setting in sorted(settings.items()):
        if name not in family.parameters:
            raise InputError(unknown(f"parameter of {family.name}", name, family.parameters))
        values = tuple(map(family.parameters[name].accept, setting if isinstance(setting, tuple) else [setting]))
        if len(values) == 2 and not isinstance(values[0], str | bool):
            knobs[name] = ParamRange((), values[0], float(values[1]), isinstance(values[0], int))
        else:
            knobs[name] = ParamRange(values)
    return knobs


def sample_parameters(knobs: Mapping[str, ParamRange], rng: random.Random) -> dict[str, ParameterValue]:
    return {name: knob.draw(rng) for name, knob in knobs.items()}
