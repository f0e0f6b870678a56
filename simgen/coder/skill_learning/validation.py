"""Letting a skill into a library: its example must pass the checks on several seeds, and use all that it offers."""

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
    """Test a skill, or a skill's file, and save it in a library's folder. Gives the skill as it now is there.

    Under a name that is taken it becomes the next version, and a duplicate is merged into the skill that it repeats.
    Raises `RejectedError` if its example fails on any seed.
    """
    skill, library = skill if isinstance(skill, Skill) else read_skill(Path(skill)), library or SkillLibrary()
    skill = replace(skill, provenance=replace(skill.provenance, by=by or skill.provenance.by))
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
    if offers := skill.offers.names:
        drafts = [run_program(skill.example, seed, {}, skills) for seed in SEEDS]
        used = {name for draft in drafts if skill.callable in draft.skills for name in draft.used_exports}
        # The sandbox does not see one of a skill's functions call another.
        if unused := sorted(offers - used - (skill.offers.mentions if used else set())):
            raise InputError(
                f"The example of {skill.name} never uses its {unused[0]}, so that is untested. "
                "It must call each function and place each asset, without defining them again."
            )


def store_skill(skill: Skill, library: SkillLibrary, revises: bool) -> Skill:
    """Save an admitted skill. Unless it `revises` the skill of its name, it takes another name if that one differs."""
    store = SkillStore(library.folder)
    with store.changing() as ledger:
        known = {each.name: each for each in library.of_this_project()}
        earlier = known.get(skill.name) if revises else None
        if earlier is None and (twin := next((each for each in known.values() if are_duplicates(each, skill)), None)):
            merged = replace(twin, failures=twin.failures + skill.failures)
            return twin if merged == twin or library.source(twin.name) != "learned" else store.write(merged, twin)
        for rival in known.values():
            if rival is not earlier and (shared := sorted(rival.offers.names & skill.offers.names)):
                raise InputError(
                    f"The skill {rival.name} already offers {shared[0]}. Use that, choose another name for yours, "
                    f"or save this skill as {rival.name} to make it the next version."
                )
        if earlier is None:
            taken = {each.name for each in library}
            names = (skill.name, *(f"{skill.name[:42]}_{number}" for number in range(2, len(taken) + 2)))
            skill = replace(skill, name=next(name for name in names if name not in taken))
        else:
            skill = replace(skill, failures=earlier.failures + skill.failures, version=earlier.version)
            if replace(skill, provenance=earlier.provenance) == earlier:
                return earlier
            _spare_callers(earlier, skill, library)
        ledger.scores[skill.name] = SkillScore()
        return store.write(skill, earlier)


def _spare_callers(earlier: Skill, skill: Skill, library: SkillLibrary) -> None:
    """A new version must not break the other skills that rely on the old one."""
    for other in library:
        relies = any(name in other.code + other.example for name in earlier.offers.names)
        if relies and other.name != skill.name and skill.code != earlier.code:
            family = Family(other.example, skills=(skill.callable, *library.code()))
            for seed in SEEDS:
                if not (trial := family.attempt(seed, sampling=_SAMPLING)).report.ok:
                    summary = f"This version of {skill.name} would break the skill {other.name}. Seed {seed} has:"
                    raise RejectedError(summary, other.example, trial.report)
