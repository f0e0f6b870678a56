"""The kind of a failure: what findings have in common when they differ only in names and numbers."""

import re
from collections.abc import Iterable

from simgen.world.findings import Finding

_PREAMBLE = re.compile(r"^(With seed \d+[^:]*: |In the skill \w+: )+")
_PARTICULARS = re.compile(r"""(?<!\w)'[^']*'|"[^"]*"|\([^()]+\)|[\w.]*\d[\w.]*""")
_WORDS_KEPT = 10


def kind_of(finding: Finding) -> str:
    """The check, and the first sentence of the message with a `_` for whatever is particular to this world."""
    text = _PARTICULARS.sub("_", _PREAMBLE.sub("", finding.message[:1000]))
    text = re.split(r"\.(?:\s|$)", text, maxsplit=1)[0]
    for name in finding.objects[:20]:
        category = re.sub(r"_\d+$", "", name.rpartition(".")[2])
        text = re.sub(rf"\b{re.escape(category)}s?\b", "_", text) if category else text
    text = re.sub(r"no call \w+", "no call _", text)
    text = re.sub(r"\b_(?:(?: and)? _\b)+", "_", " ".join(re.findall(r"[a-z_]+", text.lower())))
    return f"{finding.check}: {' '.join(text.split()[:_WORDS_KEPT])}"


def kinds_of(findings: Iterable[Finding]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(map(kind_of, findings)))
