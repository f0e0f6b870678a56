"""The imported worlds that programs are built on.

A scene program as a family of worlds.
"""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Any

from simgen.checks.navigation.barriers import blocked_doors
from simgen.checks.runner import check_world
from simgen.core.errors import InputError, SimgenError, require_whole, unknown
from simgen.core.files import library
from simgen.core.files.archives import RemoteFile
from simgen.core.files.readers import read_text
from simgen.nav.free_space import FreeSpace
from simgen.packs.format import read_skills
from simgen.packs.pack import WORLD_FILES, Pack, read_all_metadata
from simgen.scene.assemble import assemble
from simgen.scene.base_map import BaseMap, analyse_base_map, assemble_on_base, inflate_body, require_import_origin
from simgen.scene.parameters import Parameter
from simgen.scene.sandbox import run_program
from simgen.scene.spec import SceneError, UnsolvedError
from simgen.skills.library import load_skills
from simgen.world.findings import Report
from simgen.world.hashing import content_digest
from simgen.world.navigation import DEFAULT_BODY, DEFAULT_SAMPLING, Body, Sampling
from simgen.world.origin import Expectation, ProgramOrigin, SkillCode
from simgen.world.world import World

BaseLike = Pack | str | os.PathLike[str]


@dataclass(frozen=True)
class BaseMaps:
    """A pack of them, known by the digest of their hashes. It is small, so it can go to a worker with each task."""

    pack: Pack = field(compare=False, repr=False)
    id: str

    def world(self, number: int) -> World:
        """They take turns."""
        return _read(self, number % len(self.pack))

    def __reduce__(self) -> tuple[Any, ...]:
        return _arrived, (RemoteFile(self.pack.path, WORLD_FILES), self.id)


@lru_cache(maxsize=8)
def _arrived(path: str, digested: str) -> BaseMaps:
    return BaseMaps(Pack(path), digested)


def load_base_maps(base: BaseLike) -> BaseMaps:
    pack = base if isinstance(base, Pack) else Pack(base)
    for label in read_all_metadata(pack):
        require_import_origin(label.origin)
    return BaseMaps(pack, content_digest([info.hash for info in pack.info])[:16])


@lru_cache(maxsize=8)
def _read(bases: BaseMaps, index: int) -> World:
    return bases.pack[index]


@lru_cache(maxsize=8)
def base_map_with_doors(world: World, body: Body) -> BaseMap:
    """Its doors are the necks that have room to spare while the map is bare."""
    premises = analyse_base_map(world, body)
    bare = replace(world, body=inflate_body(body), doors=premises.passages)
    shut = {door.id for door in blocked_doors(bare, FreeSpace(bare))}
    return replace(premises, doors=tuple(door for door in premises.passages if door.id not in shut))


_FOLDER = "assets/families"
_ERRORS_SHOWN = 8
_STAND_IN_ROOMS = (15.0,) * 20


class RejectedError(SimgenError):
    """No valid world came of a program. `program` and `report` are those of the best attempt."""

    def __init__(self, summary: str, program: str, report: Report) -> None:
        lines = [f"  {finding}" for finding in report.errors[:_ERRORS_SHOWN]]
        if len(report.errors) > _ERRORS_SHOWN:
            lines.append(f"  and {len(report.errors) - _ERRORS_SHOWN} more")
        super().__init__("\n".join([summary, *lines]))
        self.summary, self.program, self.report = summary, program, report

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (self.summary, self.program, self.report)


@dataclass(frozen=True)
class Trial:
    """One seed of a family, valid or not. There is no `world` if the program `crashed` or was not solved."""

    seed: int
    report: Report
    world: World | None = None
    crashed: bool = False

    @property
    def badness(self) -> tuple[bool, bool, int]:
        """Sorts trials from the most to the least promising."""
        return self.crashed, self.world is None, len(self.report.errors)


@dataclass(frozen=True)
class Family:
    """A scene program. Each seed and setting of its parameters gives one world, checked on its own.

    A coder also records the `request`, its own name, and the counts that it took from the request. `skills` are what
    the program may call: by default, those in the library when the family is made.
    """

    program: str = field(repr=False)
    name: str = "scene"
    request: str | None = None
    coder: str | None = None
    expectation: Expectation | None = field(default=None, repr=False)
    skills: tuple[SkillCode, ...] | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        # Read now, so that every seed, in any process, has the same skills whatever is learned meanwhile.
        if self.skills is None:
            object.__setattr__(self, "skills", load_skills().code())

    @cached_property
    def parameters(self) -> dict[str, Parameter]:
        """The parameters that the program declares when it runs with their defaults."""
        try:
            found = _STAND_IN_ROOMS if "name_rooms(" in self.program else None
            return run_program(self.program, 0, {}, self.skills or (), None, found).parameters
        except SceneError as error:
            raise RejectedError(
                f"{self.name} does not run.", self.program, Report().add("code", [error.finding])
            ) from None

    def build(
        self,
        seed: int = 0,
        parameters: Mapping[str, object] | None = None,
        *,
        body: Body = DEFAULT_BODY,
        sampling: Sampling = DEFAULT_SAMPLING,
        base: World | None = None,
    ) -> World:
        """The checked world for a seed, on an imported `base` if given. Raises `RejectedError` if it fails a check."""
        trial = self.attempt(seed, parameters, body=body, sampling=sampling, base=base)
        if trial.world is None or not trial.report.ok:
            raise RejectedError(f"Seed {seed} of {self.name} was rejected.", self.program, trial.report)
        return trial.world

    def attempt(
        self,
        seed: int = 0,
        parameters: Mapping[str, object] | None = None,
        *,
        body: Body = DEFAULT_BODY,
        sampling: Sampling = DEFAULT_SAMPLING,
        base: World | None = None,
    ) -> Trial:
        """Like `build`, but a world that fails comes back with its report."""
        require_whole("seed", seed, 0)
        seed, settings = int(seed), parameters or {}
        premises = None if base is None else base_map_with_doors(base, body)
        found = None if premises is None else [room.area for room in premises.rooms]
        try:
            draft = run_program(self.program, seed, settings, self.skills or (), body, found)
            for name in settings:
                if name not in draft.parameters:
                    raise InputError(unknown(f"parameter of {self.name}", name, draft.parameters))
            origin = ProgramOrigin(
                self.program, seed, draft.values, self.request, self.coder, self.expectation, skills=tuple(draft.skills)
            )
            world = (
                assemble(draft, origin, body) if premises is None else assemble_on_base(draft, origin, body, premises)
            )
        except SceneError as error:
            return Trial(seed, Report().add("code", [error.finding]), crashed=not isinstance(error, UnsolvedError))
        world = check_world(world, sampling)
        return Trial(seed, world.report, world)


def load_family(name: str | os.PathLike[str]) -> Family:
    """A family by the path of its scene program, or by a name from `list_families`.

    Skills that a pack carries beside the program come before the library's.
    """
    path = library.locate("family", name, _FOLDER, ".py")
    return Family(read_text(path), path.stem, skills=(*read_skills(path.parent), *load_skills().code()))


def base_family() -> Family:
    """The program that furnishes a base when no other is given."""
    return Family(read_text(library.BUILT_IN / "assets" / "bases" / "furnish.py"), "furnish", skills=())


def list_families() -> list[str]:
    """The names of the built-in families, and of the user's in `assets/families`."""
    return sorted(library.listing(_FOLDER, ".py"))
