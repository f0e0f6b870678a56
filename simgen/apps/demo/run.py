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
from simgen.curriculum.loop import coevolve
from simgen.curriculum.spec import Curriculum, input_paths, load_curriculum
from simgen.learn.evaluation import evaluate
from simgen.learn.lookup import PolicyLike
from simgen.learn.runs import Run
from simgen.packs.pack import Pack
from simgen.packs.writer import write_pack_with_previews

_HEAD = "demo.json"
_REPORT = "report.html"


@dataclass(frozen=True)
class Demo:
    """The result of `run_demo`.

    Attributes:
        report: The path of the HTML report.
        scores: The figures on the unseen worlds, as `scores[policy][group][metric]`. The policies are `untrained`,
            `greedy`, `trained` and `oracle`. The groups are each level, `multi-room` and `all`.

    Example:
        >>> import simgen
        >>> demo = simgen.Demo("simgen-demo/report.html", {"trained": {"all": {"success": 0.9}}})
        >>> demo.scores["trained"]["all"]["success"]
        0.9
    """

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
    """Run the whole loop: climb a curriculum's levels, test on 10 unseen worlds of each, and write a report.

    Args:
        out: The folder to write. It gets `report.html`, the `run`, the `test` pack and the scores in `demo.json`.
        curriculum: A curriculum's name or file. The default takes about five minutes.
        steps: The budget of training. By default the curriculum's.
        seed: The seed of the training and of the test worlds.
        workers: The number of processes.
        force: Whether to replace a demo that is in `out`.
        progress: A function of `(task, done, total, note)`.

    Returns:
        The report's path and the scores.

    Example:
        >>> import simgen
        >>> from pathlib import Path
        >>> _ = Path("yard.py").write_text("ground(5, 5)")
        >>> _ = Path("yards.yaml").write_text("{levels: [{family: yard.py}], worlds: 1, environment: {max_steps: 2}}")
        >>> demo = simgen.run_demo("demo", curriculum="yards.yaml", steps=1)
        >>> demo.scores["oracle"]["all"]["success"]
        1.0
    """
    began = time.monotonic()
    spec = load_curriculum(curriculum)
    with stage_folder(OutputFolder(Path(out), "demo", force, inputs=input_paths(spec.sources))) as folder:
        run = coevolve(
            curriculum, folder / "run", teacher="ladder", steps=steps, seed=seed, workers=workers, progress=progress
        )
        with Pool(workers) as pool:
            test = write_pack_with_previews(unseen_worlds(spec, seed, pool, progress), folder / "test", force=False)
        scores = _score_policies(run, spec, test, seed, progress)
        table = scores.as_dict()
        seconds = round(time.monotonic() - began)
        write_file(folder / _REPORT, report_html(run, scores, seconds).encode())
        summary = {"format": "simgen-demo", "version": 1, "seed": seed, "steps": run.steps, "seconds": seconds}
        write_json(folder / _HEAD, {**summary, "promotions": run.promotions, "curve": scores.curve, "scores": table})
    return Demo(Path(out) / _REPORT, table)


def _score_policies(run: Run, curriculum: Curriculum, test: Pack, seed: int, progress: Progress) -> DemoScores:
    """Evaluate the baselines, the trained policy and its snapshots on the test pack."""
    worlds = list(test)
    policies: dict[str, PolicyLike] = {
        "untrained": run.policy(0),
        "greedy": "builtin:greedy",
        "trained": run,
        "oracle": "builtin:oracle",
    }
    evaluations = {
        name: evaluate(policy, worlds, seed=seed, progress=with_task_name(progress, f"Testing {name}"))
        for name, policy in policies.items()
    }
    curve = {0: evaluations["untrained"].success}
    snapshots = [steps for steps in run.snapshots if 0 < steps < run.steps]
    for done, steps in enumerate(snapshots, start=1):
        curve[steps] = evaluate(run.policy(steps), worlds, seed=seed).success
        progress("Testing snapshots", done, len(snapshots), "")
    curve[run.steps] = evaluations["trained"].success
    return DemoScores(curriculum, test, evaluations, curve)
