"""Plain boxes for the things that a request lists and the catalogue lacks."""

import logging

from simgen.coder.offline.lines import call
from simgen.coder.offline.mentions import Reading
from simgen.coder.offline.spaces import Options, Space, within

_SIZE, _MOST = (0.6, 0.6, 0.7), 20
_log = logging.getLogger(__name__)


def stand_in_lines(reading: Reading, spaces: list[Space]) -> str:
    """The end of a program. The words that it sees to are no longer among the ignored."""
    lines = []
    for mention in reading.stand_ins:
        holder = mention.within if mention.within and mention.within.role in ("room", "place") else None
        scope = within(holder, spaces)
        count = mention.count * (len(scope) if holder and mention.each else 1)
        if not scope or count > _MOST:
            continue
        where: Options = {"within": holder.name} if holder else {}
        lines.append(call("box", mention.name, size=_SIZE, **where, **({"count": count} if count > 1 else {})))
        reading.ignored = [word for word in reading.ignored if word not in mention.word.split("_")]
        _log.warning("The catalogue has no %s, so a plain box stands in for it.", mention.name.replace("_", " "))
    return "\n# The catalogue lacks these.\n" + "".join(f"{line}\n" for line in lines) if lines else ""
