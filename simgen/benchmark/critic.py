"""Measuring a critic on pairs of a good and a spoiled world."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from simgen.benchmark.critic_pairs import SPOILINGS, make_pair
from simgen.benchmark.critic_scores import Judged, summarise
from simgen.coder.brief import Terms
from simgen.coder.critic import Critic
from simgen.errors import InputError, require_whole
from simgen.files.reading import read_versioned, to_data
from simgen.files.staging import staged_folder
from simgen.files.writing import check_destination, write_json
from simgen.jobs.progress import Progress, silent
from simgen.llm.account import Account
from simgen.llm.client import ModelClient
from simgen.llm.messages import Usage
from simgen.render.files import save_picture

_KIND, _VERSION, _HEAD = "critic-benchmark", 1, "result.json"


@dataclass(frozen=True)
class Measure:
    model: str
    seed: int
    judged: tuple[Judged, ...] = ()

    @property
    def usage(self) -> Usage:
        return sum((pair.usage for pair in self.judged), Usage())

    def as_dict(self) -> dict[str, Any]:
        head = {"format": f"simgen-{_KIND}", "version": _VERSION, "model": self.model, "seed": self.seed}
        return {**head, "usage": to_data(self.usage), "scores": summarise(self.judged), **to_data(self)}


def measure_critic(
    model: str,
    pairs: int,
    seed: int = 0,
    account: Account | None = None,
    out: Path | None = None,
    *,
    resume: bool = False,
    force: bool = False,
    progress: Progress = silent,
) -> Measure:
    """Each world is judged on its own, as it would be in the loop. `out` is brought up to date after every pair."""
    require_whole("pairs", pairs, 1)
    Terms(critic=model)
    account = account or Account()
    measure = _begin(Measure(ModelClient(model, account).name, seed), out, resume, force)
    for number in range(len(measure.judged), pairs):
        pair, spent = make_pair(seed, number), account.for_request()
        progress("Judging pairs", number, pairs, pair.kind.replace("_", " "))
        critic = Critic(ModelClient(model, spent), pair.brief)
        shown = {"good": critic.questions(pair.good), "spoiled": critic.questions(pair.spoiled)}
        good, spoiled = map(critic.opinion, shown.values())
        judged = Judged(pair.kind, SPOILINGS[pair.kind].only_in_pictures, pair.scene, good, spoiled, spent.usage)
        measure = replace(measure, judged=(*measure.judged, judged))
        if out is not None:
            _save(measure, out)
            for name, questions in shown.items():
                save_picture(questions.sheet(), out / f"{number:03}-{pair.kind}-{name}.jpg")
    progress("Judging pairs", pairs, pairs, "")
    return replace(measure, judged=measure.judged[:pairs])


def _begin(fresh: Measure, out: Path | None, resume: bool, force: bool) -> Measure:
    if resume and (out is None or force):
        raise InputError("--resume carries on in the folder of an earlier run. Give it --out, and no --force.")
    if out is None:
        return fresh
    if (out / _HEAD).is_file() and resume:
        stored = read_versioned(out / _HEAD, _KIND, _VERSION, Measure)
        if (stored.model, stored.seed) != (fresh.model, fresh.seed):
            raise InputError(f"{out} is a run of {stored.model} with seed {stored.seed}. Choose another --out.")
        return stored
    if (out / _HEAD).is_file() and not force:
        raise InputError(f"{out} already exists. Pass --resume to carry on, --force to replace it, or another --out.")
    check_destination(out, _KIND, _HEAD, force)
    return fresh


def _save(measure: Measure, out: Path) -> None:
    """An earlier run is replaced only once this one has something to show."""
    if len(measure.judged) > 1:
        write_json(out / _HEAD, measure.as_dict())
        return
    with staged_folder(out, _KIND, _HEAD, force=True) as folder:
        write_json(folder / _HEAD, measure.as_dict())
