"""The tool that searches the catalogue."""

import difflib
import re

from pydantic import Field

from simgen.coder.offline.lines import plural
from simgen.coder.tools.tool import ToolArguments, ToolResult
from simgen.coder.tools.workbench import ToolContext
from simgen.scene.catalogue import Catalogue, load_catalogue
from simgen.scene.designs import AssetDesign
from simgen.scene.room_kinds import load_room_kinds

_MOST_QUERIES, _MATCHES_SHOWN = 20, 6
_FILLERS = frozenset(("a", "an", "and", "for", "in", "of", "on", "the", "with"))


class _SearchAssetsArguments(ToolArguments):
    query: str = Field(
        min_length=1, max_length=1000, description='Things or kinds of room, with commas between: "sofa, bin, kitchen".'
    )


def search_assets(context: ToolContext, given: _SearchAssetsArguments) -> ToolResult:
    """Find assets for place(), by name or synonym, with their usual sizes and where they go."""
    catalogue, lines = load_catalogue(), ["Sizes are depth x width x height, in metres."]
    phrases = [phrase.strip() for phrase in re.split(r"[,;\n]", given.query) if phrase.strip()]
    lacking = False
    for phrase in phrases[:_MOST_QUERIES]:
        found, usual = _matches(phrase, catalogue), _usual_furniture(phrase)
        is_known = usual or any(_words(name) == _words(phrase) for name in catalogue.names)
        lines += [
            f"{phrase}:{'' if is_known else ' nothing has that name.' + ' The nearest are:' * bool(found)}",
            *usual,
        ]
        lines += [_describe(name, catalogue.designs[name]) for name in found]
        lacking = lacking or not is_known
    if lacking:
        lines.append("For what is lacking, use box(category, size=), or part() and asset(). A room may have any name.")
    if len(phrases) > _MOST_QUERIES:
        lines.append(f"Only the first {_MOST_QUERIES} were looked up.")
    return ToolResult("\n".join(lines))


def _words(text: str) -> set[str]:
    """Each in the plural, which is easier to make than to undo."""
    words = set(re.findall(r"[a-z0-9]+", text.lower())) - _FILLERS
    return {word if re.search("[^su]s$", word) else plural(word) for word in words}


def _matches(phrase: str, catalogue: Catalogue) -> list[str]:
    """Categories by how many words one of their names shares with the phrase. Failing that, by spelling.

    Beside an exact match, only those that have all its words are of interest.
    """
    wanted, scores = _words(phrase), dict[str, float]()
    names = [(_words(name), name, category) for name, category in catalogue.names.items()]
    is_exact = any(words == wanted for words, _, _ in names)
    for words, name, category in names:
        if (shared := wanted & words) and (shared == wanted or not is_exact):
            score = len(shared) / len(wanted | words) + 0.01 * (name == category)
            scores[category] = max(score, scores.get(category, 0))
    close = [] if scores else difflib.get_close_matches("_".join(phrase.lower().split()), catalogue.names, cutoff=0.8)
    ranked = sorted(scores, key=lambda category: -scores[category]) or [catalogue.names[name] for name in close]
    # A phrase that lists several things needs room for each.
    return list(dict.fromkeys(ranked))[: min(20, max(_MATCHES_SHOWN, 2 * len(wanted)))]


def _usual_furniture(phrase: str) -> list[str]:
    for name, kind in load_room_kinds().items():
        if any(_words(phrase) == _words(each) for each in (name, *kind.synonyms)):
            assets = dict.fromkeys(asset for entry in (*kind.furniture, *kind.extras) for asset in entry.assets)
            return [
                f'- room("{name}") is {kind.area[0]:g} to {kind.area[1]:g} m², and furnish() uses: {", ".join(assets)}'
            ]
    return []


def _describe(name: str, design: AssetDesign) -> str:
    size = design.size()
    habits = {
        f"hangs on a wall at {design.mount or 0:g} m": design.mount,
        f"stands against a {design.against}": design.against and not design.mount,
        f"keeps {design.clearance:g} m clear in front": design.clearance,
        "things can go on it": any(part.surface for part in design.make(size, design.colours[0], 0).parts),
        "parks by a kerb": design.vehicle,
        "fixed": design.fixed and not design.mount,
        f"also called {', '.join(design.synonyms[:6])}": design.synonyms,
    }
    return "; ".join([f"- {name}: {' x '.join(f'{side:.3g}' for side in size)}", *filter(habits.get, habits)])
