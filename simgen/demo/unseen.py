"""The worlds that the demo tests on."""

from collections.abc import Iterator

from simgen.coder.config import CoderConfig
from simgen.curriculum.building import WorldSpec, first_valid
from simgen.curriculum.knobs import sample_parameters
from simgen.curriculum.programs import SourcePrograms
from simgen.curriculum.spec import Curriculum
from simgen.curriculum.syllabus import ResolvedCoevolveConfig
from simgen.demo.scores import TEST_EPISODES, TEST_WORLDS
from simgen.generation.family import RejectedError, Trial
from simgen.jobs.pool import Pool
from simgen.jobs.progress import Progress
from simgen.render.preview import preview_png
from simgen.seeds import derive_seed, random_stream
from simgen.world.episodes import Sampling
from simgen.world.world import World


def unseen_worlds(spec: Curriculum, seed: int, pool: Pool, progress: Progress) -> Iterator[tuple[World, bytes]]:
    """Worlds of every level, whether or not the learner got that far, from seeds that training never uses."""
    body = ResolvedCoevolveConfig.of(spec).body
    terms = CoderConfig.from_options(body, Sampling(spec.episodes))
    programs, blueprints = SourcePrograms(spec, terms, terms.new_tracker(), seed), []
    for level, rung in enumerate(spec.levels):
        family, sampling, bases = programs.family(level), rung.sampling(TEST_EPISODES), programs.bases[level]
        for number in range(TEST_WORLDS):
            path = seed, "test", level, number
            values = sample_parameters(programs.knobs(level), random_stream(*path))
            blueprints.append(WorldSpec(family, derive_seed(*path), values, body, sampling, bases=bases))
    for done, made in enumerate(pool.map(_previewed, blueprints)):
        if isinstance(made, Trial):
            summary = f"No valid world came of level {done // TEST_WORLDS}. Change that level. Its best seed has:"
            raise RejectedError(summary, blueprints[done].family.program, made.report)
        progress("Unseen worlds", done + 1, len(blueprints), "")
        yield made


def _previewed(blueprint: WorldSpec) -> tuple[World, bytes] | Trial:
    trial = first_valid(blueprint)
    return trial if trial.world is None or not trial.report.ok else (trial.world, preview_png(trial.world))
