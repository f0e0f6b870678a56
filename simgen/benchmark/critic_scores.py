"""How well a critic told good worlds from spoiled ones."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from simgen.benchmark.statistics import binomial_interval, mcnemar_p
from simgen.coder.critic.critic import verdict_rank
from simgen.coder.critic.verdicts import Opinion
from simgen.llm.messages import Usage


@dataclass(frozen=True)
class JudgedPair:
    """What a critic said of each world of a pair, and what that cost."""

    kind: str
    only_in_pictures: bool
    scene: str
    good: Opinion
    spoiled: Opinion
    usage: Usage = field(default_factory=Usage)

    @property
    def order(self) -> int:
        """1 if the good world ranks higher, and -1 if lower. Scores count only if both worlds have them."""
        if "unreadable" in (self.good.verdict, self.spoiled.verdict):
            return 0
        depth = 2 if self.good.scores and self.spoiled.scores else 1
        good, spoiled = verdict_rank(self.good)[:depth], verdict_rank(self.spoiled)[:depth]
        return (good > spoiled) - (good < spoiled)


def score_pairs(pairs: Sequence[JudgedPair]) -> dict[str, dict[str, Any]]:
    """The figures for all pairs, for those whose fault is and is not in the list of objects, and for each kind."""
    groups = {
        "all": pairs,
        "in_the_list": [pair for pair in pairs if not pair.only_in_pictures],
        "only_in_pictures": [pair for pair in pairs if pair.only_in_pictures],
        **{kind: [pair for pair in pairs if pair.kind == kind] for kind in dict.fromkeys(pair.kind for pair in pairs)},
    }
    return {name: _figures(group) for name, group in groups.items() if group}


def _figures(pairs: Sequence[JudgedPair]) -> dict[str, Any]:
    """A critic that saw nothing, and tied as often as this one, would rank half of the rest right: that is `chance`."""
    count, orders = len(pairs), [pair.order for pair in pairs]
    right, wrong = orders.count(1), orders.count(-1)
    verdicts = [said.verdict for pair in pairs for said in (pair.good, pair.spoiled)]
    return {
        "pairs": count,
        "ranked_right": _share(right, count),
        "ranked_wrong": _share(wrong, count),
        "chance": (right + wrong) / (2 * count),
        "p": mcnemar_p(right, wrong),
        "good_passed": _share(sum(pair.good.verdict == "pass" for pair in pairs), count),
        "spoiled_failed": _share(sum(pair.spoiled.verdict in ("fail", "needs_improvement") for pair in pairs), count),
        "unreadable": _share(verdicts.count("unreadable"), len(verdicts)),
    }


def _share(hits: int, count: int) -> dict[str, Any]:
    return {
        "count": hits,
        "of": count,
        "share": hits / count,
        "interval": [round(x, 4) for x in binomial_interval(hits, count)],
    }
