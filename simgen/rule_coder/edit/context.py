"""What the parts of the offline editor share while they read one change."""

from dataclasses import replace

from simgen.coder.edit.intent import EditIntent, ObjectChange
from simgen.core.errors import InputError
from simgen.rule_coder.edit.clauses import FROM, TO
from simgen.rule_coder.edit.groups import OPENINGS, Grouper, NounGroup
from simgen.rule_coder.edit.selection import ObjectSelection, ObjectSelector
from simgen.rule_coder.parser.mentions import ParsedRequest
from simgen.scene.assets.catalogue import load_catalogue
from simgen.world.world import World

UNSAID = ("more", "extra", "additional", "new", FROM, TO)
ABLE = (
    'It can add, remove, move, turn, resize and replace things, as in "add two chairs around the table", and set the '
    "time and the fog. For more, choose a language model with --model."
)


def not_understood(text: str, words: list[str] | None = None) -> InputError:
    part = f'"{", ".join(words)[:200]}" in ' if words else ""
    return InputError(f'The offline coder is rule-based, and does not understand {part}"{text[:200]}". {ABLE}')


class EditContext:
    """The `intent` grows as the clauses are read, and the `stock` follows it. `variables` are the names in use."""

    def __init__(self, world: World) -> None:
        self.world, self.catalogue, self.reading, self.intent = world, load_catalogue(), ParsedRequest(), EditIntent()
        self.grouper = Grouper(world, self.catalogue, self.reading)
        self.stock, self.variables = ObjectSelector(world, self.grouper), set[str]()

    def subjects(self, group: NounGroup, destination: bool = False) -> ObjectSelection:
        """It takes out of the group whatever only says which things are meant, and leaves any `destination`."""
        ways, links, by = group.ways, group.links, None
        if not destination and len(ways) > 1 and all("room" in way.meanings for _, way in ways):
            each = [self.subjects(replace(group, ways=[way], links=list(links))) for way in ways]
            return ObjectSelection([t for one in each for t in one.chosen], [t for one in each for t in one.pool])
        goals = len(ways) + len(links) + bool(group.position) + (not destination)
        said = ways[0][1].said if ways else [TO]
        if FROM in said or (goals > 1 and TO not in said and (not destination or links or len(ways) > 1)):
            group.subject.room, goals = ways.pop(0)[1], goals - 1
        said = links[0][1].phrase.said if links and links[0][1].phrase.meanings.get("object") not in OPENINGS else [TO]
        if FROM in said or (goals > 1 and TO not in said):
            by = links.pop(0)
        if not destination and (ways or links or group.position):
            words = [group.position or "", *(p.word for _, p in ways), *(n.phrase.word for _, n in links)]
            ids = ", ".join(thing.name for thing in self.stock.choose(group.subject).pool[:8])
            raise InputError(
                f'The offline coder cannot tell which {group.subject.phrase.stem} "{max(words).replace("_", " ")}" '
                f"means. Name its room, or give its id: {ids}."
            )
        is_for_a_room = len(ways) == 1 and "room" in ways[0][1].meanings and not (links or group.position)
        room = self.stock.rooms(ways[0][1], one=True)[0] if is_for_a_room else None
        choice = self.stock.choose(group.subject, by, spares=True, bound_for=room)
        self.stock.latest = choice.chosen
        return choice

    def want(self, verb: str, choice: ObjectSelection, line: str, **details: object) -> None:
        """Add a line that changes some things, with what should come of it."""
        self.intent.lines.append(line)
        if all(thing.item for thing in choice.chosen):
            pool, count = frozenset(thing.name for thing in choice.pool), len(choice.chosen)
            want = ObjectChange(verb, choice.chosen[0].category, count, count, pool)  # type: ignore[arg-type]
            self.intent.wants.append(replace(want, **details))  # type: ignore[arg-type]
