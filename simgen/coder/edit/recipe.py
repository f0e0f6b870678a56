"""Building an edited program exactly as its base was built, so that any difference is due to the edit."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

from simgen.coder.config import CoderConfig
from simgen.coder.edit.check import check_edit
from simgen.coder.edit.difference import compare
from simgen.coder.edit.intent import EditIntent
from simgen.core.errors import InputError
from simgen.generation.builder import Recipe
from simgen.generation.family import Family, RejectedError, Trial
from simgen.scene.assemble import assemble
from simgen.scene.sandbox import run_program
from simgen.scene.spec import SceneError
from simgen.world.navigation import Sampling
from simgen.world.origin import ProgramOrigin
from simgen.world.world import World


def require_change(change: object) -> None:
    if not isinstance(change, str) or not change.strip():
        raise InputError('The change is empty. Say what to change, such as "remove the sofa".')


def edit_config(config: CoderConfig) -> CoderConfig:
    """The config as an edit uses and records it. The rule coder is deterministic, so it gets one round."""
    return config if config.uses_model else replace(config, rounds=1)


def origin_of(base: World) -> ProgramOrigin:
    """The origin of a world that can be edited. Raises `InputError` for any other world."""
    if not isinstance(base.origin, ProgramOrigin):
        raise InputError(
            f"This world was imported from {base.origin.file}, so it has no program to edit. "
            "Change that file, and import it again."
        )
    if base.origin.base is not None:
        raise InputError(
            f"This world furnishes the imported map {base.origin.base.origin.file}, and cannot be edited in words. "
            "Change its scene.py, and run `simgen build` on that with `base=`."
        )
    return base.origin


def require_rebuilt(base: World) -> None:
    """Raise unless the world's program still builds it. Otherwise the edit would be blamed for what differs."""
    origin = origin_of(base)
    try:
        spec = run_program(origin.program, origin.seed, origin.parameters, origin.skills, base.body)
        changes = compare(base, assemble(spec, origin, base.body)).lines()
        if not changes:
            return
        fault = f"It has {changes[0]}."
    except SceneError as error:
        fault = error.finding.message
    raise InputError(
        f"This world's program no longer builds the world that was saved. {fault} Restore the assets and the "
        "version of simgen that made it, or run `simgen build` on its scene.py and edit that pack."
    )


def edited_family(base: World, change: str, program: str, name: str, coder: str) -> Family:
    """The family of an edited program. Its request is the base's, followed by the change."""
    origin = origin_of(base)
    request = f"{origin.request.rstrip('. ')}. Then: {change}" if origin.request else change
    return Family(program, name, request, coder, skills=origin.skills)


@dataclass(frozen=True, kw_only=True)
class EditRecipe(Recipe):
    """The recipe of an edit, which is checked against its coder's `intent`.

    It has one candidate, with the seed, parameters, body and number of episodes of its `base`.
    """

    base: World
    intent: EditIntent

    @classmethod
    def of(cls, family: Family, base: World, intent: EditIntent, sampling: Sampling) -> Self:
        sampled_episodes = sum(episode.sampled for episode in base.episodes)
        return cls(
            family,
            seed=origin_of(base).seed,
            parameters=_inherited_parameters(family, base),
            body=base.body,
            sampling=replace(sampling, count=sampled_episodes or sampling.count),
            base=base,
            intent=intent,
        )

    def seed_of(self, candidate: int) -> int:
        return origin_of(self.base).seed

    def attempt(self, candidate: int) -> Trial:
        trial = super().attempt(0)
        if trial.world is None:
            return trial
        world = check_edit(self.base, self.intent, trial.world)
        return replace(trial, report=world.report, world=world)


def _inherited_parameters(family: Family, base: World) -> Mapping[str, object]:
    """The base's parameter values, except for parameters that the new program declares differently or not at all."""
    origin = origin_of(base)
    if not origin.parameters or family.program.startswith(origin.program.rstrip() + "\n\n# Edit"):
        return origin.parameters
    try:
        old = Family(origin.program, skills=origin.skills).parameters
        new = family.parameters
    except RejectedError:
        return {}
    return {name: value for name, value in origin.parameters.items() if name in new and old.get(name) == new[name]}
