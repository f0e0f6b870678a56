"""Testing a skill and saving it. Its example must be valid on several seeds, and use every function and asset."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from simgen.core.errors import InputError
from simgen.generation.family import Family, RejectedError
from simgen.scene.assets.catalogue import load_catalogue
from simgen.scene.sandbox import run_program
from simgen.skills.library import SkillLibrary
from simgen.skills.retrieval import are_duplicates
from simgen.skills.skill import Skill, from_markdown, read_skill
from simgen.skills.store import SkillScore, SkillStore
from simgen.world.navigation import DEFAULT_BODY, Body, Sampling
from simgen.world.origin import Expectation, SkillCode

SEEDS = (0, 1, 2, 3)
_SAMPLING = Sampling(2)


def add_skill(skill: Skill | str | os.PathLike[str], library: SkillLibrary | None = None, *, by: str = "") -> Skill:
    """Test a skill, and save it in a library's folder.

    Under a name that is taken it becomes the next version. A duplicate is merged into the skill that it repeats.

    Args:
        skill: The skill, or the path of its Markdown file.
        library: The library to add it to. By default that of `load_skills()`.
        by: The author to record, in place of the one in the skill's provenance.

    Returns:
        The skill as it now is in the library.

    Raises:
        RejectedError: Its example fails the checks on one of four seeds, or it would break another skill.
        InputError: It is not well formed, leaves some of its code unused, or offers a name that is taken.

    Example:
        >>> import simgen
        >>> code = 'def corner(): return place("crate", at=(1, 1))'
        >>> skill = simgen.Skill("corner", "A crate in a corner.", "Call corner().", "ground(6, 5); corner()", code)
        >>> library = simgen.load_skills("my-skills")
        >>> simgen.add_skill(skill, library).version
        1
        >>> world = simgen.Family("ground(8, 6); corner()", skills=library.code()).build()
        >>> world.object_counts["crate"]
        1
    """
    if not isinstance(skill, Skill):
        skill = read_skill(Path(skill))
    if library is None:
        library = SkillLibrary()
    if by:
        skill = replace(skill, provenance=replace(skill.provenance, by=by))
    validate_skill(skill, library.code())
    return store_skill(skill, library, revises=True)


def validate_skill(
    skill: Skill, others: Sequence[SkillCode], body: Body = DEFAULT_BODY, expectation: Expectation | None = None
) -> None:
    """Raise unless the skill works, with `others` for it to call. The example must meet the `expectation`."""
    if from_markdown(skill.markdown, Path(skill.name)) != skill:
        raise InputError(f"The advice of {skill.name} ends in a section Example or Code. Give those apart from it.")
    if taken := sorted(load_catalogue().names.keys() & set(skill.offers.assets)):
        raise InputError(f"The catalogue already has a {taken[0]}. Give the skill's asset another name.")
    skills = (skill.callable, *others)
    family = Family(skill.example, f"the example of {skill.name}", expectation=expectation, skills=skills)
    for seed in SEEDS:
        family.build(seed, body=body, sampling=_SAMPLING)
    if not skill.offers.names:
        return
    specs = [run_program(skill.example, seed, {}, skills) for seed in SEEDS]
    used = {name for spec in specs if skill.callable in spec.skills for name in spec.used_exports}
    if used:
        # The sandbox does not see one of a skill's functions call another.
        used |= skill.offers.mentions
    if unused := sorted(skill.offers.names - used):
        raise InputError(
            f"The example of {skill.name} never uses its {unused[0]}, so that is untested. "
            "It must call each function and place each asset, without defining them again."
        )


def store_skill(skill: Skill, library: SkillLibrary, revises: bool) -> Skill:
    """Save a validated skill, and return it as it is stored.

    If its name is taken, it becomes that skill's next version with `revises`, and is otherwise renamed.
    """
    store = SkillStore(library.folder)
    with store.changing() as ledger:
        known = {each.name: each for each in library.of_this_project()}
        earlier = known.get(skill.name) if revises else None
        if earlier is None:
            for other in known.values():
                if are_duplicates(other, skill):
                    return _merge_duplicate(skill, other, library)
        for other in known.values():
            if other is not earlier:
                _require_distinct_offers(skill, other)
        if earlier is None:
            skill = replace(skill, name=_free_name(skill.name, library))
        else:
            skill = replace(skill, failures=earlier.failures + skill.failures, version=earlier.version)
            if replace(skill, provenance=earlier.provenance) == earlier:
                return earlier
            _require_callers_work(earlier, skill, library)
        ledger.scores[skill.name] = SkillScore()
        return store.write(skill, earlier)


def _merge_duplicate(skill: Skill, original: Skill, library: SkillLibrary) -> Skill:
    """Add the duplicate's kinds of failure to the original, if the original is a learned skill."""
    merged = replace(original, failures=original.failures + skill.failures)
    if merged == original or library.source(original.name) != "learned":
        return original
    return SkillStore(library.folder).write(merged, original)


def _require_distinct_offers(skill: Skill, other: Skill) -> None:
    if shared := sorted(other.offers.names & skill.offers.names):
        raise InputError(
            f"The skill {other.name} already offers {shared[0]}. Use that, choose another name for yours, "
            f"or save this skill as {other.name} to make it the next version."
        )


def _free_name(name: str, library: SkillLibrary) -> str:
    taken = {skill.name for skill in library}
    numbered = (f"{name[:42]}_{number}" for number in range(2, len(taken) + 2))
    return next(each for each in (name, *numbered) if each not in taken)


def _require_callers_work(earlier: Skill, skill: Skill, library: SkillLibrary) -> None:
    """Raise if the new version breaks the example of another skill that relies on the earlier one."""
    if skill.code == earlier.code:
        return
    for other in library:
        if other.name == skill.name or not any(name in other.code + other.example for name in earlier.offers.names):
            continue
        family = Family(other.example, skills=(skill.callable, *library.code()))
        for seed in SEEDS:
            report = family.attempt(seed, sampling=_SAMPLING).report
            if not report.ok:
                summary = f"This version of {skill.name} would break the skill {other.name}. Seed {seed} has:"
                raise RejectedError(summary, other.example, report)
