"""A model and its rules as a policy."""

from pathlib import Path

import numpy as np

from simgen.learn.policy import BuiltInPolicy, Driver
from simgen.learn.preset import RulePreset, storable
from simgen.learn.rules.book import Rulebook
from simgen.learn.rules.pilot import Pilot
from simgen.sim.interface import Interface
from simgen.sim.simulator import Simulator


class RulePolicy(BuiltInPolicy):
    def __init__(self, book: Rulebook, preset: RulePreset, interface: Interface) -> None:
        self.interface, self._book, self._preset = interface, book, preset

    @classmethod
    def stored(cls, file: Path, preset: RulePreset, interface: Interface) -> "RulePolicy":
        return cls(Rulebook.read(file), storable(preset), interface)

    def _driver(self, sim: Simulator, rng: np.random.Generator) -> Driver:
        return Pilot(sim, self._preset, self._book, rng, learns=False)
