"""Measuring a critic on pairs of a good and a spoiled world."""

from contextlib import nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from PIL import Image

from simgen.benchmark.critic_pairs import CORRUPTIONS, make_pair
from simgen.benchmark.critic_scores import JudgedPair, score_pairs
from simgen.coder.config import CoderConfig
from simgen.coder.critic import Critic
from simgen.errors import InputError, require_whole
from simgen.files.growing import InPlaceWriter
from simgen.files.output import OutputFolder
from simgen.files.reading import read_versioned, to_data
from simgen.files.resuming import changed_settings
from simgen.files.writing import write_file, write_json
from simgen.jobs.progress import Progress, no_progress
from simgen.llm.account import BudgetTracker
from simgen.llm.client import ModelClient
from simgen.llm.messages import Usage
from simgen.render.files import encode_image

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
