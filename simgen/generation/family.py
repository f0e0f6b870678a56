"""A scene program as a family of worlds, and the imported maps that a program may furnish."""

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
from simgen.core.text import limit_lines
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

_FAMILIES_FOLDER = "assets/families"
_MAX_ERRORS_SHOWN = 8
# A program that names the rooms of a base map needs some rooms in order to run at all.
_PLACEHOLDER_ROOM_AREAS = (15.0,) * 20


class RejectedError(SimgenError):
    """The error for a program that gave no valid world.

    Attributes:
        summary: The first line of the message.
        program: The text of the best attempt's program.
        report: The findings against the best attempt.

    Example:
        >>> import simgen
        >>> try:
        ...     simgen.Family("ground(6, 6)\\nbox('lid', size=(1, 1, 0.1), at=(3, 3, 1))").build()
        ... except simgen.RejectedError as error:
        ...     print(error.report.checks["support"])
        failed
    """

    def __init__(self, summary: str, program: str, report: Report) -> None:
        super().__init__("\n".join([summary, *limit_lines(report.errors, _MAX_ERRORS_SHOWN, prefix="  ")]))
        self.summary = summary
        self.program = program
        self.report = report

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (self.summary, self.program, self.report)


@dataclass(frozen=True)
class Trial:
    """The result of building one seed of a family, valid or not.

    Attributes:
        seed: The seed that was built.
        report: The findings of the checks.
        world: The world, even if it failed a check. None if the program crashed or its layout was not solved.
        crashed: Whether the program itself raised an error.

    Example:
        >>> import simgen
        >>> trial = simgen.Family("ground(6, 6)\\nplace('crate')").attempt(seed=1)
        >>> trial.ok, trial.world.object_counts
        (True, {'crate': 1})
    """

    seed: int
    report: Report
    world: World | None = None
    crashed: bool = False

    @property
    def ok(self) -> bool:
        """Whether the trial has a world that passed every check."""
        return self.world is not None and self.report.ok

    @property
    def badness(self) -> tuple[bool, bool, int]:
        """A key that sorts trials from the most to the least promising."""
        return self.crashed, self.world is None, len(self.report.errors)


@dataclass(frozen=True)
class Family:
    """A scene program. Each seed and setting of its parameters gives one world, which is checked on its own.

    Attributes:
        program: The program's text.
        name: Its name in messages.
        request: The request that a coder wrote it for, if one did.
        coder: The name of that coder.
        expectation: What that coder expects of the worlds, such as the counts in the request.
        skills: The skills that the program may call. By default, those in the library when the family is made.

    Example:
        >>> import simgen
        >>> family = simgen.Family("ground(8, 8)\\nplace('crate', count=param('crates', 2, low=1, high=5))")
        >>> family.build(seed=0, parameters={"crates": 3}).object_counts
        {'crate': 3}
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
        """The parameters that the program declares when it runs with their defaults, by name."""
        room_areas = _PLACEHOLDER_ROOM_AREAS if "name_rooms(" in self.program else None
        try:
            return run_program(self.program, 0, {}, self.skills or (), None, room_areas).parameters
        except SceneError as error:
            report = Report().add("code", [error.finding])
            raise RejectedError(f"{self.name} does not run.", self.program, report) from None

    def build(
        self,
        seed: int = 0,
        parameters: Mapping[str, object] | None = None,
        *,
        body: Body = DEFAULT_BODY,
        sampling: Sampling = DEFAULT_SAMPLING,
        base: World | None = None,
    ) -> World:
        """Build and check the world of one seed.

        Args:
            seed: The seed of the program's random choices.
            parameters: Values for the program's parameters, by name.
            body: The agent that the world is checked for.
            sampling: How its episodes are sampled.
            base: An imported map for the program to furnish.

        Returns:
            The world.

        Raises:
            RejectedError: If the world fails a check.
        """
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
        """Build and check one seed, and return a `Trial`, valid or not. The arguments are the same as for `build`."""
        require_whole("seed", seed, 0)
        seed = int(seed)
        parameters = parameters or {}
        base_map = None if base is None else base_map_with_doors(base, body)
        room_areas = None if base_map is None else [room.area for room in base_map.rooms]
        try:
            spec = run_program(self.program, seed, parameters, self.skills or (), body, room_areas)
            for name in parameters:
                if name not in spec.parameters:
                    raise InputError(unknown(f"parameter of {self.name}", name, spec.parameters))
            origin = ProgramOrigin(
                self.program, seed, spec.values, self.request, self.coder, self.expectation, skills=tuple(spec.skills)
            )
            world = assemble(spec, origin, body) if base_map is None else assemble_on_base(spec, origin, body, base_map)
        except SceneError as error:
            return Trial(seed, Report().add("code", [error.finding]), crashed=not isinstance(error, UnsolvedError))
        world = check_world(world, sampling)
        return Trial(seed, world.report, world)


def load_family(name: str | os.PathLike[str]) -> Family:
    """Load a scene program as a family. Skills stored beside the program take precedence over the library's.

    Args:
        name: The path of a scene program, or a name from `list_families`.

    Returns:
        The family.

    Example:
        >>> import simgen
        >>> simgen.load_family("maze").name
        'maze'
    """
    path = library.locate("family", name, _FAMILIES_FOLDER, ".py")
    return Family(read_text(path), path.stem, skills=(*read_skills(path.parent), *load_skills().code()))


def list_families() -> list[str]:
    """List the built-in families, and the user's in `assets/families`.

    Returns:
        Their names, in alphabetical order.

    Example:
        >>> import simgen
        >>> "maze" in simgen.list_families()
        True
    """
    return sorted(library.listing(_FAMILIES_FOLDER, ".py"))


def base_family() -> Family:
    """Return the program that furnishes a base map when no other is given."""
    return Family(read_text(library.BUILT_IN / "assets" / "bases" / "furnish.py"), "furnish", skills=())


@dataclass(frozen=True)
class BaseMaps:
    """A pack of imported maps, identified by a digest of their hashes. It pickles as a path, so tasks stay small."""

    pack: Pack = field(compare=False, repr=False)
    id: str

    def world(self, number: int) -> World:
        """Return the map at index `number`, modulo the pack's size."""
        return _cached_world(self, number % len(self.pack))

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickle_base_maps, (RemoteFile(self.pack.path, WORLD_FILES), self.id)


@lru_cache(maxsize=8)
def _unpickle_base_maps(path: str, maps_id: str) -> BaseMaps:
    return BaseMaps(Pack(path), maps_id)


@lru_cache(maxsize=8)
def _cached_world(maps: BaseMaps, index: int) -> World:
    return maps.pack[index]


def load_base_maps(base: BaseLike) -> BaseMaps:
    """Open a pack as base maps. It is refused unless all of its worlds were imported."""
    pack = base if isinstance(base, Pack) else Pack(base)
    for metadata in read_all_metadata(pack):
        require_import_origin(metadata.origin)
    return BaseMaps(pack, content_digest([info.hash for info in pack.info])[:16])


@lru_cache(maxsize=8)
def base_map_with_doors(world: World, body: Body) -> BaseMap:
    """Analyse an imported map. Its doors are the passages wide enough for the inflated body before furnishing."""
    base_map = analyse_base_map(world, body)
    unfurnished = replace(world, body=inflate_body(body), doors=base_map.passages)
    blocked = {door.id for door in blocked_doors(unfurnished, FreeSpace(unfurnished))}
    return replace(base_map, doors=tuple(door for door in base_map.passages if door.id not in blocked))
