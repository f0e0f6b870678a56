"""Two worlds to edit, and what became of their objects, read straight from the files of two packs."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import simgen

FEW = simgen.Sampling(2)
HOME = """\
lounge = room("living_room", area=30)
study = room("study", area=16)
table = place("dining_table", room=lounge, middle=True)
place("chair", around=table, count=4)
place("vase", on=table)
place("sofa", room=lounge)
place("bin", room=lounge)
desk = place("desk", room=study)
place("laptop", on=desk)
place("chair", room=study)
place("locker", room=study, count=2)
"""
YARD = """\
ground(24, 18)
place("fountain", at=(12, 9))
place("bench", at=(12, 6))
place("bench", at=(5, 3))
place("shed", at=(20, 14))
place("rock", count=param("rocks", 6, low=1, high=20))
place("bush", count=3)
"""


@cache
def base(program, seed=1):
    return simgen.Family(program, skills=()).build(seed, sampling=FEW)


def saved(pack, index=0):
    """Each object's record by its id. An asset is given by its content."""
    data = json.loads((Path(pack) / "worlds" / f"{index:04d}" / "world.json").read_text())
    return {item["id"]: {**item, "asset": data["assets"][item["asset"]], "line": None} for item in data["objects"]}


@dataclass
class Changes:
    """The `same` objects have the very same record in both packs."""

    old: dict
    new: dict

    def __post_init__(self):
        self.added, self.removed = self.new.keys() - self.old.keys(), self.old.keys() - self.new.keys()
        self.same = {name for name in self.old if self.old[name] == self.new.get(name)}
        self.changed = self.old.keys() - self.removed - self.same

    @property
    def kinds(self):
        """The categories of those added, removed and changed."""
        every = self.old | self.new
        return tuple(
            sorted(every[name]["category"] for name in some) for some in (self.added, self.removed, self.changed)
        )


def changes(before, after, index=0):
    return Changes(saved(before, index), saved(after, index))
