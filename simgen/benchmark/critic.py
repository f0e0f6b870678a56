"""How well a critic told good worlds from spoiled ones.

Measuring a critic on pairs of a good and a spoiled world.
"""

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from PIL import Image

from simgen.benchmark.critic_pairs import CORRUPTIONS, make_pair
from simgen.coder.config import CoderConfig
from simgen.coder.critic import Critic
from simgen.coder.critic.critic import verdict_rank
from simgen.coder.critic.verdicts import Opinion
from simgen.core.errors import InputError, require_whole
from simgen.core.files.journal import changed_settings
from simgen.core.files.output import InPlaceWriter, OutputFolder
from simgen.core.files.readers import read_versioned, to_data
from simgen.core.files.writers import write_file, write_json
from simgen.core.parallel.progress import Progress, no_progress
from simgen.core.statistics import binomial_interval, mcnemar_p
from simgen.llm.budget import BudgetTracker
from simgen.llm.client import ModelClient
from simgen.llm.messages import Usage
from simgen.render.images import encode_image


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


_KIND, _VERSION, _HEAD = "critic-benchmark", 1, "result.json"


@dataclass(frozen=True)
class CriticMeasurement:
    model: str
    seed: int
    judged: tuple[JudgedPair, ...] = ()

    @property
    def usage(self) -> Usage:
        return sum((pair.usage for pair in self.judged), Usage())

    def as_dict(self) -> dict[str, Any]:
        head = {"format": f"simgen-{_KIND}", "version": _VERSION, "model": self.model, "seed": self.seed}
        return {**head, "usage": to_data(self.usage), "scores": score_pairs(self.judged), **to_data(self)}


def measure_critic(
    model: str,
    pairs: int,
    seed: int = 0,
    tracker: BudgetTracker | None = None,
    out: Path | None = None,
    *,
    resume: bool = False,
    force: bool = False,
    progress: Progress = no_progress,
) -> CriticMeasurement:
    """Each world is judged on its own, as it would be in the loop. `out` is brought up to date after every pair."""
    require_whole("pairs", pairs, 1)
    CoderConfig(critic=model)
    tracker = tracker or BudgetTracker()
    if resume and (out is None or force):
        raise InputError("--resume carries on in the folder of an earlier run. Give it --out, and no --force.")
    measure = CriticMeasurement(ModelClient(model, tracker).name, seed)
    with nullcontext() if out is None else InPlaceWriter(OutputFolder(out, _KIND, force, resume)) as writer:
        if writer is not None and writer.is_resumed:
            measure = _resumed(measure, writer)
        return _judge_pairs(measure, model, pairs, tracker, writer, progress)


def _judge_pairs(
    measure: CriticMeasurement,
    model: str,
    pairs: int,
    tracker: BudgetTracker,
    writer: InPlaceWriter | None,
    progress: Progress,
) -> CriticMeasurement:
    for number in range(len(measure.judged), pairs):
        pair, spent = make_pair(measure.seed, number), tracker.for_request()
        progress("Judging pairs", number, pairs, pair.kind.replace("_", " "))
        critic = Critic(ModelClient(model, spent), pair.scene_request)
        shown = {"good": critic.questions(pair.good), "spoiled": critic.questions(pair.spoiled)}
        good, spoiled = map(critic.opinion, shown.values())
        judged = JudgedPair(pair.kind, CORRUPTIONS[pair.kind].only_in_pictures, pair.scene, good, spoiled, spent.usage)
        measure = replace(measure, judged=(*measure.judged, judged))
        if writer is not None:
            pictures = {f"{number:03}-{pair.kind}-{name}.jpg": questions.sheet() for name, questions in shown.items()}
            _save(measure, pictures, writer)
    progress("Judging pairs", pairs, pairs, "")
    return replace(measure, judged=measure.judged[:pairs])


def _resumed(fresh: CriticMeasurement, writer: InPlaceWriter) -> CriticMeasurement:
    stored = read_versioned(writer.path / _HEAD, _KIND, _VERSION, CriticMeasurement)
    if changed_settings({"model": stored.model, "seed": stored.seed}, vars(fresh)):
        raise InputError(f"{writer.path} is a run of {stored.model} with seed {stored.seed}. Choose another --out.")
    writer.reopen()
    return stored


def _save(measure: CriticMeasurement, pictures: dict[str, Image.Image], writer: InPlaceWriter) -> None:
    """An earlier run is replaced only once this one has something to show."""
    with writer.begin() if len(measure.judged) == 1 else nullcontext(writer.path) as folder:
        for name, picture in pictures.items():
            write_file(folder / name, encode_image(picture, ".jpg"))
        write_json(folder / _HEAD, measure.as_dict())
