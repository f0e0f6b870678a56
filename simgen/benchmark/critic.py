"""Measuring a critic: how well it tells a good world from a spoiled one, each judged on its own as in the loop.

A pair is ranked right if the good world gets the better verdict, or the same verdict and a higher mean score. A tie or
an unreadable verdict is neither right nor wrong. `p` is the sign test of right against wrong, and `chance` is what a
guesser that ties as often would rank right: 50% with no ties, 25% for a coin, and 0% if it passes everything.
"""

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from PIL import Image

from simgen.benchmark.critic_pairs import CORRUPTIONS, WorldPair, make_pair
from simgen.coder.config import CoderConfig
from simgen.coder.critic import Critic
from simgen.coder.critic.critic import verdict_rank
from simgen.coder.critic.verdicts import Opinion
from simgen.core.errors import InputError, require_whole
from simgen.core.files.journal import require_same_settings
from simgen.core.files.output import InPlaceWriter, OutputFolder
from simgen.core.files.readers import read_versioned, to_data
from simgen.core.files.writers import write_file, write_json
from simgen.core.parallel.progress import Progress, no_progress
from simgen.core.statistics import binomial_interval, mcnemar_p
from simgen.llm.budget import BudgetTracker
from simgen.llm.client import ModelClient
from simgen.llm.messages import Usage
from simgen.render.images import encode_image

_KIND = "critic-benchmark"
_VERSION = 1
_HEAD = "result.json"


@dataclass(frozen=True)
class JudgedPair:
    """A critic's opinion of each world of a pair, and what that cost."""

    kind: str
    only_in_pictures: bool
    scene: str
    good: Opinion
    spoiled: Opinion
    usage: Usage = field(default_factory=Usage)

    @property
    def order(self) -> int:
        """1 if the good world ranks higher, -1 if lower, and else 0. Scores count only if both worlds have them."""
        if "unreadable" in (self.good.verdict, self.spoiled.verdict):
            return 0
        compared_fields = 2 if self.good.scores and self.spoiled.scores else 1
        good = verdict_rank(self.good)[:compared_fields]
        spoiled = verdict_rank(self.spoiled)[:compared_fields]
        if good == spoiled:
            return 0
        return 1 if good > spoiled else -1


@dataclass(frozen=True)
class CriticMeasurement:
    """The pairs that a model has judged so far. It is stored in `result.json`, with its figures."""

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
    """Have a vision model judge `pairs` pairs of worlds. `out` is updated after every pair."""
    require_whole("pairs", pairs, 1)
    # Creating the config validates the critic's name.
    CoderConfig(critic=model)
    if resume and (out is None or force):
        raise InputError("`resume=True` carries on in the folder of an earlier run. Give `out=`, and no `force=True`.")
    tracker = tracker or BudgetTracker()
    measurement = CriticMeasurement(ModelClient(model, tracker).name, seed)
    with nullcontext() if out is None else InPlaceWriter(OutputFolder(out, _KIND, force, resume)) as writer:
        if writer is not None and writer.is_resumed:
            stored = read_versioned(writer.path / _HEAD, _KIND, _VERSION, CriticMeasurement)
            require_same_settings({"model": stored.model, "seed": stored.seed}, vars(measurement), writer.path)
            writer.reopen()
            measurement = stored
        for number in range(len(measurement.judged), pairs):
            pair = make_pair(seed, number)
            progress("Judging pairs", number, pairs, pair.kind.replace("_", " "))
            judged, pictures = _judge(pair, ModelClient(model, tracker.for_request()))
            measurement = replace(measurement, judged=(*measurement.judged, judged))
            if writer is not None:
                _save(measurement, pictures, writer)
    progress("Judging pairs", pairs, pairs, "")
    return replace(measurement, judged=measurement.judged[:pairs])


def _judge(pair: WorldPair, client: ModelClient) -> tuple[JudgedPair, dict[str, Image.Image]]:
    """The critic's opinions, and the pictures that it was shown of each world."""
    critic = Critic(client, pair.scene_request)
    good_questions = critic.questions(pair.good)
    spoiled_questions = critic.questions(pair.spoiled)
    judged = JudgedPair(
        kind=pair.kind,
        only_in_pictures=CORRUPTIONS[pair.kind].only_in_pictures,
        scene=pair.scene,
        good=critic.opinion(good_questions),
        spoiled=critic.opinion(spoiled_questions),
        usage=client.tracker.usage,
    )
    return judged, {"good": good_questions.sheet(), "spoiled": spoiled_questions.sheet()}


def _save(measurement: CriticMeasurement, pictures: dict[str, Image.Image], writer: InPlaceWriter) -> None:
    """Store the latest pair. An earlier run is replaced only once this one has judged its first pair."""
    number = len(measurement.judged) - 1
    with writer.begin() if number == 0 else nullcontext(writer.path) as folder:
        for name, picture in pictures.items():
            write_file(folder / f"{number:03}-{measurement.judged[-1].kind}-{name}.jpg", encode_image(picture, ".jpg"))
        write_json(folder / _HEAD, measurement.as_dict())


def score_pairs(pairs: Sequence[JudgedPair]) -> dict[str, dict[str, Any]]:
    """The figures for all pairs, by whether the list of objects shows the corruption, and by kind of corruption."""
    groups = {
        "all": list(pairs),
        "in_the_list": [pair for pair in pairs if not pair.only_in_pictures],
        "only_in_pictures": [pair for pair in pairs if pair.only_in_pictures],
    }
    for pair in pairs:
        groups.setdefault(pair.kind, []).append(pair)
    return {name: _figures(group) for name, group in groups.items() if group}


def _figures(pairs: Sequence[JudgedPair]) -> dict[str, Any]:
    count = len(pairs)
    orders = [pair.order for pair in pairs]
    right, wrong = orders.count(1), orders.count(-1)
    good_verdicts = [pair.good.verdict for pair in pairs]
    spoiled_verdicts = [pair.spoiled.verdict for pair in pairs]
    return {
        "pairs": count,
        "ranked_right": _proportion(right, count),
        "ranked_wrong": _proportion(wrong, count),
        "chance": (right + wrong) / (2 * count),
        "p": mcnemar_p(right, wrong),
        "good_passed": _proportion(good_verdicts.count("pass"), count),
        "spoiled_failed": _proportion(
            spoiled_verdicts.count("fail") + spoiled_verdicts.count("needs_improvement"), count
        ),
        "unreadable": _proportion((good_verdicts + spoiled_verdicts).count("unreadable"), 2 * count),
    }


def _proportion(hits: int, count: int) -> dict[str, Any]:
    interval = [round(end, 4) for end in binomial_interval(hits, count)]
    return {"count": hits, "of": count, "share": hits / count, "interval": interval}
