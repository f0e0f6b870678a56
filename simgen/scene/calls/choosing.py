"""Which objects of a kept world a word, an id or a list means."""

import re
from collections.abc import Callable

from simgen.core.errors import InputError, nearest
from simgen.scene import arguments as check
from simgen.scene.assets.catalogue import is_a, normalize_name, singular_candidates
from simgen.scene.calls.context import Script

_LISTED = 12


def choose(script: Script, usual_name: Callable[[str], str], what: object, room: object = None) -> list[str]:
    """The ids of the objects, of which there is at least one. With no `what` it is all that are in the `room`."""
    draft = script.draft
    rooms = None if room is None else script.spaces("room", room)
    if rooms is not None and any(name not in draft.rooms for name in rooms):
        raise InputError("room= takes a room, a list of rooms or a kind of room.")
    there = {name: o.category for name, o in draft.objects.items() if rooms is None or o.room in rooms}
    words = [] if what is None else [check.label("what", each, longest=200) for each in check.one_or_more("what", what)]
    found = [name for word in words for name in _meant(word, there, usual_name)] if words else list(there)
    if found:
        return list(dict.fromkeys(found))
    where = "the world" if rooms is None else " or ".join(rooms[:3])
    if not words:
        raise InputError(f"There is nothing in {where}.")
    if words[0] == "wall" or words[0].endswith("_wall"):
        raise InputError("A room's walls cannot be changed, and one that wall() made can only be removed.")
    script.refuse_wrong_sort(words[0], "object")
    categories = sorted(set(there.values()))
    listed = (
        categories if len(categories) <= _LISTED else nearest(normalize_name(words[0]), categories, _LISTED, cutoff=0)
    )
    raise InputError(f"There is no {words[0][:60]} in {where}, which has: {', '.join(listed) or 'nothing'}.")


def _meant(word: str, there: dict[str, str], usual_name: Callable[[str], str]) -> list[str]:
    """An id also stands for its copies. A category stands for its kin, as a table for a dining table, if it must."""
    if word in there:
        return [word]
    if copies := [name for name in there if re.fullmatch(rf"{re.escape(word)}(\.\d+)+", name)]:
        return copies
    stems = singular_candidates(normalize_name(word))
    names = [word, *stems, *map(usual_name, stems)]
    tests: list[Callable[[str, str], bool]] = [str.__eq__, is_a]
    matches = ([key for key, category in there.items() if test(category, each)] for test in tests for each in names)
    return next(filter(None, matches), [])
