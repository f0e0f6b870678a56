"""The demo: co-evolve a navigator, test it on worlds that it never saw, and write a report."""

import os
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from simgen.coder.brief import Brief, Terms
from simgen.coder.loop import Commission
from simgen.curriculum.coevolution import coevolve
from simgen.curriculum.spec import Curriculum, load_curriculum
from simgen.demo.report import report_html
from simgen.demo.scores import TEST_EPISODES, TEST_WORLDS, Scores
from simgen.files.writing import staged_folder, write_file, write_json
from simgen.jobs.pool import Pool
from simgen.jobs.progress import Progress, renamed, silent
from simgen.learn.evaluation import evaluate
from simgen.learn.lookup import PolicyLike
from simgen.packs.writer import write_previewed
from simgen.seeds import derive_seed
from simgen.world.world import World

_HEAD = "demo.json"


@dataclass(frozen=True)
class Demo:
    """The report's path, and `scores[policy][group][metric]` on the unseen worlds."""

    report: Path
    scores: dict[str, dict[str, dict[str, float]]]


def run_demo(
    out: str | os.PathLike[str] = "simgen-demo",
    *,
    curriculum: str | os.PathLike[str] = "ladder",
    steps: int | None = None,
    seed: int = 0,
    workers: int = 1,
    force: bool = False,
    progress: Progress = silent,
) -> Demo:
    """Run the whole loop. `out` gets `report.html`, the `run`, the `test` pack and the scores in `demo.json`."""
    began, spec = time.monotonic(), load_curriculum(curriculum)
    with staged_folder(Path(out), "demo", _HEAD, force) as folder:
        run = coevolve(curriculum, folder / "run", steps=steps, seed=seed, workers=workers, progress=progress)
        with Pool(workers) as pool:
            test = write_previewed(_unseen(spec, seed, pool, progress), folder / "test", force=False)
        policies: dict[str, PolicyLike] = {
            "untrained": run.policy(0),
            "greedy": "greedy",
            "trained": run,
            "oracle": "oracle",
        }
        worlds = list(test)
        evaluations = {
            name: evaluate(policy, worlds, seed=seed, progress=renamed(progress, f"Testing {name}"))
            for name, policy in policies.items()
        }
        curve = {0: evaluations["untrained"].success}
        for count, at in enumerate(between := [at for at in run.snapshots if 0 < at < run.steps], start=1):
            curve[at] = evaluate(run.policy(at), worlds, seed=seed).success
            progress("Testing snapshots", count, len(between), "")
        scores = Scores(spec, test, evaluations, {**curve, run.steps: evaluations["trained"].success})
        table, seconds = scores.as_dict(), round(time.monotonic() - began)
        write_file(folder / "report.html", report_html(run, scores, seconds).encode())
        summary = {"format": "simgen-demo", "version": 1, "seed": seed, "steps": run.steps, "seconds": seconds}
        write_json(folder / _HEAD, {**summary, "promotions": run.promotions, "curve": scores.curve, "scores": table})
    return Demo(Path(out) / "report.html", table)


def _unseen(spec: Curriculum, seed: int, pool: Pool, progress: Progress) -> Iterator[tuple[World, bytes]]:
    """Worlds of every level, whether or not the learner got that far, from seeds that training never uses."""
    done, total = 0, TEST_WORLDS * len(spec.levels)
    for level, rung in enumerate(spec.levels):
        commission = Commission(Brief(rung.request), Terms(sampling=rung.sampling(TEST_EPISODES)))
        for previewed in commission.worlds(TEST_WORLDS, derive_seed(seed, "test", level), pool, silent):
            done += 1
            progress("Unseen worlds", done, total, "")
            yield previewed
