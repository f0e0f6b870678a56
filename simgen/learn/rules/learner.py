"""Learning rules from failures. No weights are trained."""

from pathlib import Path
from typing import Any

import numpy as np

from simgen.learn.learner import Learner
from simgen.learn.policy import Policy
from simgen.learn.presets import RulePreset
from simgen.learn.rules.book import Rulebook
from simgen.learn.rules.pilot import ModelActor
from simgen.learn.rules.policy import RulePolicy
from simgen.learn.rules.wording import parse_rules
from simgen.llm.client import load_prompt
from simgen.llm.messages import Message
from simgen.sim.envs import get_simulator


class RuleLearner(Learner):
    """After each failure the model is shown its last moves, and asked for rules."""

    def __init__(self, env: Any, preset: RulePreset, seed: int) -> None:
        super().__init__(env, preset, seed)
        self._preset, self._book, self._sim = preset, Rulebook(), get_simulator(env)
        self._pilot = ModelActor(self._sim, preset, self._book, np.random.default_rng(seed), learns=True)
        self._observations: Any = None

    def train_round(self, spent: float) -> None:
        if self._observations is None:
            self._observations = self.env.reset()
        for _ in range(self._preset.rollout_steps):
            self._observations, _, ended, infos = self.env.step(self._pilot(self._observations))
            for slot in np.flatnonzero(ended).tolist():
                self._book.end_episode(self._preset.patience)
                if not infos[slot]["is_success"]:
                    self._reflect(slot)

    def policy(self) -> Policy:
        return RulePolicy(self._book, self._preset, self._sim.interface)

    def dump(self, whole: bool) -> bytes:
        return self._book.dump()

    def load(self, file: Path) -> None:
        vars(self._book).update(vars(Rulebook.read(file)))

    def _reflect(self, slot: int) -> None:
        moves = "\n".join(f"{situation} Move: {move}" for situation, move in self._pilot.notes[slot])
        most = self._preset.rules_per_failure
        asked = load_prompt("reflection", moves=moves, rules=self._book.listing, most=str(most))
        (reply,) = self._pilot.ask([[Message("user", asked)]], "reflection")
        self._book.add(parse_rules(reply.text, reply.truncated)[:most], self._preset.most_rules)
