"""How skills fare in use, and the rule that retires one.

A skill is relevant mostly to hard rounds, so its bare success rate says little. While it is on trial it is therefore
withheld, by lot, from some of the rounds for which it was retrieved, and is judged against those.
"""

import math
from dataclasses import dataclass, field
from typing import Literal

from simgen.seeds import random_stream

_ALWAYS_SHOWN = 3
_WITHHELD_SHARE = 0.2
_TRIAL_ROUNDS = 25
_SIGNIFICANCE = 0.01
_KINDS_KEPT = 1000


@dataclass
class Tally:
    rounds: int = 0
    valid: int = 0

    def count(self, valid: bool) -> None:
        self.rounds += 1
        self.valid += valid

    def __str__(self) -> str:
        return f"{self.valid} of {self.rounds}"


@dataclass
class SkillScore:
    """The rounds in which a skill was `shown`, `called` or `withheld`. `retired` says why it is no longer shown."""

    shown: Tally = field(default_factory=Tally)
    called: Tally = field(default_factory=Tally)
    withheld: Tally = field(default_factory=Tally)
    retired: str = ""

    @property
    def on_trial(self) -> bool:
        return self.withheld.rounds < _TRIAL_ROUNDS

    def withholds(self, name: str) -> bool:
        """Whether the next round goes without the skill. Each skill draws its own lots."""
        lot = random_stream(self.shown.rounds + self.withheld.rounds, "withhold", name).random()
        return self.on_trial and self.shown.rounds >= _ALWAYS_SHOWN and lot < _WITHHELD_SHARE

    def count(self, use: Literal["shown", "called", "withheld"], valid: bool) -> None:
        judged = self.on_trial and not self.retired
        getattr(self, use).count(valid)
        if judged and chance_of_no_better(self.shown, self.withheld) < _SIGNIFICANCE:
            self.retired = f"It hurt: {self.shown} rounds were valid with it, and {self.withheld} without."


def chance_of_no_better(shown: Tally, withheld: Tally) -> float:
    """How often a skill with no effect would do this badly or worse: Fisher's exact test, one-sided."""
    valid = shown.valid + withheld.valid
    ways = sum(math.comb(shown.rounds, n) * math.comb(withheld.rounds, valid - n) for n in range(shown.valid + 1))
    return ways / math.comb(shown.rounds + withheld.rounds, valid)


@dataclass
class Recurrence:
    """In how many `requests` a kind of failure came up, and how often a model was `asked` to generalise it."""

    requests: int = 0
    asked: int = 0


@dataclass
class SkillLedger:
    """Scores by the skill's name, and recurrences by the kind of failure."""

    format: str = "simgen-ledger"
    version: int = 1
    scores: dict[str, SkillScore] = field(default_factory=dict)
    failures: dict[str, Recurrence] = field(default_factory=dict)

    def recurrence(self, kind: str) -> Recurrence:
        """A critic words each complaint anew, so the kinds that were not seen for longest are forgotten."""
        self.failures[kind] = self.failures.pop(kind, Recurrence())
        if len(self.failures) > _KINDS_KEPT:
            del self.failures[next(iter(self.failures))]
        return self.failures[kind]
