"""A model and its rules as a policy."""

from pathlib import Path

import numpy as np

from simgen.learn.policy import BatchActor, BuiltInPolicy
from simgen.learn.presets import RulePreset, without_server_url
from simgen.learn.rules.book import Rulebook
from simgen.learn.rules.pilot import ModelActor
from simgen.sim.policy_spec import PolicySpec
from simgen.sim.simulator import Simulator


class RulePolicy(BuiltInPolicy):
    def __init__(self, book: Rulebook, preset: RulePreset, interface: PolicySpec) -> None:
        self.interface, self._book, self._preset = interface, book, preset

    @classmethod
    def stored(cls, file: Path, preset: RulePreset, interface: PolicySpec) -> "RulePolicy":
        return cls(Rulebook.read(file), without_server_url(preset), interface)

    def _driver(self, sim: Simulator, rng: np.random.Generator) -> BatchActor:
        return ModelActor(sim, self._preset, self._book, rng, learns=False)
