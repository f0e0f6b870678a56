"""The demo: co-evolve a navigator, test it on worlds that it never saw, and write a report."""

import os
import time
from dataclasses import dataclass
from pathlib import Path

from simgen.apps.demo.held_out import DemoScores, unseen_worlds
from simgen.apps.demo.report import report_html
from simgen.core.files.output import OutputFolder, stage_folder
from simgen.core.files.writers import write_file, write_json
from simgen.core.parallel.pool import Pool
from simgen.core.parallel.progress import Progress, no_progress, with_task_name
from simgen.curriculum.loop import coevolve, files_named_in
from simgen.curriculum.spec import load_curriculum
from simgen.learn.evaluation import evaluate
from simgen.learn.lookup import PolicyLike
from simgen.packs.writer import write_pack_with_previews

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
    progress: Progress = no_progress,
) -> Demo:
    """Run the whole loop. `out` gets `report.html`, the `run`, the `test` pack and the scores in `demo.json`."""
    began, spec = time.monotonic(), load_curriculum(curriculum)
    with stage_folder(OutputFolder(Path(out), "demo", force, inputs=files_named_in(spec))) as folder:
        run = coevolve(
            curriculum, folder / "run", teacher="ladder", steps=steps, seed=seed, workers=workers, progress=progress
        )
        with Pool(workers) as pool:
            test = write_pack_with_previews(unseen_worlds(spec, seed, pool, progress), folder / "test", force=False)
        policies: dict[str, PolicyLike] = {
            "untrained": run.policy(0),
            "greedy": "builtin:greedy",
            "trained": run,
            "oracle": "builtin:oracle",
        }
        worlds = list(test)
        evaluations = {
            name: evaluate(policy, worlds, seed=seed, progress=with_task_name(progress, f"Testing {name}"))
            for name, policy in policies.items()
        }
        curve = {0: evaluations["untrained"].success}
        for count, at in enumerate(between := [at for at in run.snapshots if 0 < at < run.steps], start=1):
            curve[at] = evaluate(run.policy(at), worlds, seed=seed).success
            progress("Testing snapshots", count, len(between), "")
        scores = DemoScores(spec, test, evaluations, {**curve, run.steps: evaluations["trained"].success})
        table, seconds = scores.as_dict(), round(time.monotonic() - began)
        write_file(folder / "report.html", report_html(run, scores, seconds).encode())
        summary = {"format": "simgen-demo", "version": 1, "seed": seed, "steps": run.steps, "seconds": seconds}
        write_json(folder / _HEAD, {**summary, "promotions": run.promotions, "curve": scores.curve, "scores": table})
    return Demo(Path(out) / "report.html", table)
