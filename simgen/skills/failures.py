"""The kind of a failure: what findings have in common when they differ only in names and numbers."""

import re
from collections.abc import Iterable

from simgen.scene.catalogue import load_catalogue
from simgen.scene.language import CALLS
from simgen.scene.room_kinds import load_room_kinds
from simgen.world.findings import Finding

_PREAMBLE = re.compile(r"^(With seed \d+[^:]*: |In the skill \w+: )+")
_PARTICULARS = re.compile(r"""(?<!\w)'[^']*'|"[^"]*"|\([^()]+\)|[\w.]*\d(?:\.?\w)*|(?<=no call )\w+""")
_END_OF_CLAUSE = re.compile(r"\.(?:\s|$)|(?<!\(\)): ")
_WORDS_KEPT = 10


def failure_kind(finding: Finding) -> str:
    """The check, and the first clause of the message with a `_` for each number, name, asset and kind of room."""
    text = _END_OF_CLAUSE.split(_PARTICULARS.sub("_", _PREAMBLE.sub("", finding.message[:1000])), maxsplit=1)[0]
    things = {*load_catalogue().designs, *load_room_kinds(), *finding.objects} - CALLS.keys()
    text = " ".join(
        "_" if things & {word, word.removesuffix("s")} or ("_" in word and word not in CALLS) else word
        for word in re.findall(r"[a-z_]+", text.lower())
    )
    text = re.sub(r"\b_(?:(?: and| of)? _\b)+", "_", text)
    return f"{finding.check}: {' '.join(text.split()[:_WORDS_KEPT])}"


def failure_kinds(findings: Iterable[Finding]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(map(failure_kind, findings)))
