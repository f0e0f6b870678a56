"""The arguments that every user of a coder takes, and the terms and the account that they stand for."""

import os
from pathlib import Path
from typing import TypedDict

from simgen.coder.brief import DEFAULT_ROUNDS, OFFLINE, Terms
from simgen.errors import InputError
from simgen.generation.bases import BaseLike, load_bases
from simgen.llm.account import Account, Budget
from simgen.llm.client import ModelClient
from simgen.skills.library import default_folder
from simgen.world.body import DEFAULT_BODY, Body
from simgen.world.episodes import DEFAULT_SAMPLING, Sampling


class CoderOptions(TypedDict, total=False):
    """The keywords of `engage`, for a function that passes them on."""

    model: str
    critic: str | None
    advisory: bool
    rounds: int
    tools: bool | None
    skills: bool | str | os.PathLike[str]
    learn: bool
    cache: str | os.PathLike[str] | None
    budget: Budget | None


def engage(
    body: Body = DEFAULT_BODY,
    sampling: Sampling = DEFAULT_SAMPLING,
    base: BaseLike | None = None,
    *,
    model: str = OFFLINE,
    critic: str | None = None,
    advisory: bool = False,
    rounds: int = DEFAULT_ROUNDS,
    tools: bool | None = None,
    skills: bool | str | os.PathLike[str] = True,
    learn: bool = True,
    cache: str | os.PathLike[str] | None = None,
    budget: Budget | None = None,
) -> tuple[Terms, Account]:
    """The terms, and the account of the whole job. `skills` is a folder, True for the usual one, or False for none."""
    if advisory and critic is None:
        raise InputError("--advisory says how to treat a critic, and there is none. Name one with --critic.")
    library = None
    if model != OFFLINE and skills is not False and skills is not None:
        library = default_folder() if skills is True else _folder("--skills", skills)
    terms = Terms(
        model,
        critic,
        rounds,
        body,
        sampling,
        advisory,
        tools,
        library,
        learn,
        bases=None if base is None else load_bases(base),
    )
    return terms, Account(budget, None if cache is None else _folder("--cache", cache))


def require_models(terms: Terms, account: Account) -> None:
    """A wrong name or a missing key shows now, and not in the middle of the work."""
    for model in (terms.model, terms.critic):
        if model is not None and model != OFFLINE:
            ModelClient(model, account)


def _folder(option: str, given: str | os.PathLike[str]) -> Path:
    path = Path(given).expanduser().absolute()
    if not (nearest := next(each for each in (path, *path.parents) if each.exists())).is_dir():
        raise InputError(f"{option} takes a folder, and {nearest} is a file. Choose another.")
    return path
