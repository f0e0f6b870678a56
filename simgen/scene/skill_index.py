"""Which skill, if any, a name in scene code refers to."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

from simgen.scene.catalogue import Catalogue, load_catalogue, normalize_name
from simgen.scene.language import CALLS
from simgen.scene.offers import find_exports
from simgen.world.origin import SkillCode


class SkillIndex:
    """For one run. The language, the catalogue and the program's own assets come first, then the skills in order."""

    def __init__(self, skills: Sequence[SkillCode]) -> None:
        self.functions: dict[str, SkillCode] = {}
        self.own: set[str] = set()
        self._assets: dict[str, SkillCode] = {}
        for skill in reversed(unique_skills(skills)):
            # Code that does not parse offers nothing, so it cannot stop a program that never asked for it.
            with suppress(SyntaxError):
                offers = find_exports(skill.code)
                self.functions |= {name: skill for name in offers.functions if name not in CALLS}
                self._assets |= dict.fromkeys(offers.assets, skill)

    @cached_property
    def _catalogue(self) -> Catalogue:
        return load_catalogue()

    def assets_in(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> dict[str, SkillCode]:
        """The skills' assets that a `place` call names."""
        given = args[0] if args else kwargs.get("asset")
        words = given[:100] if isinstance(given, list | tuple) else [given]
        return {
            name: self._assets[name]
            for name in (normalize_name(word[:200]) for word in words if isinstance(word, str))
            if name in self._assets and name not in self.own and name not in self._catalogue.names
        }


def unique_skills(skills: Sequence[SkillCode]) -> tuple[SkillCode, ...]:
    """Of skills with the same name, the first hides the others."""
    found: dict[str, SkillCode] = {}
    for skill in skills:
        found.setdefault(skill.name, skill)
    return tuple(found.values())
