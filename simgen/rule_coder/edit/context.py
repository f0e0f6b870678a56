"""The state that the actions of one edit share, and how they find a group's subjects and its destinations."""

from dataclasses import dataclass, field, replace
from typing import Any, Literal

from simgen.coder.edit.intent import EditIntent, ObjectChange
from simgen.core.errors import InputError
from simgen.rule_coder import vocabulary as vocab
from simgen.rule_coder.edit.clauses import FROM, TO
from simgen.rule_coder.edit.groups import AWAY_FROM, OPENINGS, EditChunker, NounGroup, ObjectLink, ObjectPhrase
from simgen.rule_coder.edit.selection import EditObject, ObjectSelection, ObjectSelector
from simgen.rule_coder.parser.chunk import Phrase
from simgen.rule_coder.parser.mentions import ParsedRequest, spaced
from simgen.rule_coder.program.codegen import new_variable
from simgen.rule_coder.program.spaces import CallOptions
from simgen.scene.assets.catalogue import load_catalogue
from simgen.world.world import World

_POSITION_OPTIONS: dict[str, CallOptions] = {
    "wall": {"against": "wall"},
    "corner": {"against": "corner"},
    "middle": {"middle": True},
}


@dataclass(frozen=True)
class Destination:
    """A place to put objects: the `options` for `place` or `move`, and the `expected` fields of `ObjectChange`."""

    options: CallOptions
    expected: dict[str, Any] = field(default_factory=dict)


class EditContext:
    """The state of one change while its clauses are parsed.

    Attributes:
        parsed: The style that the change sets, and any unknown words, which cause the change to be refused.
        omissions: The parts of the change that are not done as asked. They are reported as unmet.
        intent: The lines of scene code so far, and their expected effects.
    """

    def __init__(self, world: World) -> None:
        self.world = world
        self.catalogue = load_catalogue()
        self.parsed = ParsedRequest()
        self.intent = EditIntent()
        self.chunker = EditChunker(world, self.catalogue, self.parsed)
        self.omissions = self.chunker.omissions
        self.selector = ObjectSelector(world, self.chunker)
        self._variables: set[str] = set()

    def new_object(self, category: str, room: str | None) -> EditObject:
        """An object that the change adds, with a variable of its own."""
        return EditObject(new_variable(f"new_{category}", self._variables), category, room)

    def add_line(
        self, verb: Literal["remove", "move", "resize"], selection: ObjectSelection, line: str, **expected: Any
    ) -> None:
        """Add a line that changes some objects. `expected` holds the fields of the `ObjectChange` to check for."""
        self.intent.lines.append(line)
        if all(thing.item for thing in selection.chosen):
            pool = frozenset(thing.name for thing in selection.pool)
            count = len(selection.chosen)
            self.intent.wants.append(ObjectChange(verb, selection.chosen[0].category, count, count, pool, **expected))

    def select_subjects(self, group: NounGroup, has_destination: bool = False) -> ObjectSelection:
        """Select the objects that a group names. Phrases that only identify the objects are removed from the group."""
        if not has_destination and len(group.spaces) > 1 and all(space.is_room for space in group.spaces):
            groups = [replace(group, spaces=[space], links=list(group.links)) for space in group.spaces]
            return ObjectSelection.union([self.select_subjects(each) for each in groups])
        link = _take_restrictions(group, has_destination)
        if not has_destination and (group.spaces or group.links or group.position):
            words = [group.position or "", *(space.phrase.word for space in group.spaces)]
            words += [each.target.phrase.word for each in group.links]
            ids = ", ".join(thing.name for thing in self.selector.select(group.subject).pool[:8])
            raise InputError(
                f'The offline coder cannot tell which {group.phrase.stem} "{spaced(max(words))}" means. '
                f"Name its room, or give its id: {ids}."
            )
        room = None
        if len(group.spaces) == 1 and group.spaces[0].is_room and not (group.links or group.position):
            room = self.selector.select_rooms(group.spaces[0].phrase, one=True)[0]
        selection = self.selector.select(group.subject, link=link, skip_spared=True, not_in_room=room)
        self.selector.latest = selection.chosen
        return selection

    def find_destinations(self, group: NounGroup, category: str, current_room: str | None) -> list[Destination]:
        """Each place that a group names for objects of a category."""
        position = vocab.POSITIONS.get(group.position or "", "")
        options = dict(_POSITION_OPTIONS.get(position, {}))
        expected = {"relation": position} if options else {}
        if position == "rows" or (group.links and position in ("wall", "corner")):
            self.parsed.ignore(str(group.position))
        room_phrases = [space.phrase for space in group.spaces if space.is_room]
        if group.links:
            link, *others = group.links
            self.parsed.ignore(*(f"{other.relation} {other.target.phrase.word}" for other in others))
            if room_phrases and not link.target.room:
                link.target.room = room_phrases[0]
            return self._destinations_at(link, category, current_room, in_middle=position == "middle")
        for space in group.spaces:
            place = "road" if space.phrase.stem == "street" else space.phrase.senses.get("place")
            if place and not space.is_room:
                options = self._place_options(place, space.relation, space.phrase, options)
            elif space.relation not in ("", "on") and len(room_phrases) < 2:
                self.parsed.ignore(f"{space.relation} {space.phrase.word}")
        rooms = [room for phrase in room_phrases for room in self.selector.select_rooms(phrase, one=True)]
        destinations = [Destination({"room": room, **options}, {**expected, "rooms": (room,)}) for room in rooms]
        return destinations or [Destination(options, expected)]

    def _place_options(self, place: str, relation: str, phrase: Phrase, position: CallOptions) -> CallOptions:
        """The options for a place such as a plaza or a path, added to those for a `position` in it."""
        if place != "outside" and not any(region.kind == place for region in self.world.regions):
            raise InputError(f"There is no {phrase.word} in this world.")
        if place in ("path", "road") or relation in ("along", "around", "beside", "near"):
            return {"within" if place == "outside" else "along": place}
        return {**position, "within": place}

    def _destinations_at(
        self, link: ObjectLink, category: str, current_room: str | None, in_middle: bool
    ) -> list[Destination]:
        """The destinations at a link's target: one for each object if the target is plural or has "each", else one."""
        if link.relation == AWAY_FROM:
            raise InputError('The offline coder can move things "away from" others, and cannot add them so.')
        phrase = link.target.phrase
        if phrase.category in OPENINGS:
            return [Destination({"near": self._find_opening(link.target)})]
        relation = self._buildable_relation(link, category)
        is_each = phrase.has_each or phrase.is_plural
        selection = self.selector.select(
            link.target, skip_spared=is_each, prefer_room=current_room, prefer_tables=relation == "around"
        )
        anchors = selection.chosen if is_each else selection.chosen[:1]
        if phrase.word in vocab.PRONOUNS or "the" in phrase.modifiers:
            self.selector.latest = anchors
        middle = {"middle": True} if in_middle and relation == "on" else {}
        rooms = selection.rooms if link.target.room else ()
        destinations = []
        for anchor in anchors:
            is_as_named = phrase.category and anchor.category.endswith(phrase.stem)
            other = phrase.category if is_as_named else anchor.category
            options = {relation: self.selector.to_code([anchor]), **middle}
            destinations.append(Destination(options, {"relation": relation, "rooms": rooms, "other": other}))
        return destinations

    def _buildable_relation(self, link: ObjectLink, category: str) -> str:
        """The relation of `place` that comes closest to a link. It is reported if it changes the meaning."""
        asked = link.relation
        relation = "beside" if asked in ("in", "along") else asked
        if asked == "in" and vocab.is_small(category, self.catalogue):
            relation = "on"
        elif asked == "in" and category in vocab.SEATS:
            relation = "around"
        if vocab.is_mounted(category, self.catalogue):
            relation = {"on": "above", "near": "beside"}.get(relation, relation)
        elif relation == "above" and category in self.catalogue.designs:
            relation = "on"
        # A seat "in" a table is at it, and a picture "on" a sofa is above it. Nothing goes inside an object.
        is_inside = asked == "in" and relation != "around" and TO not in link.target.phrase.modifiers
        if is_inside or (asked == "above" and relation == "on"):
            self.omissions.ignore(f"{asked} the {link.target.phrase.word}", about=spaced(category))
        return relation

    def _find_opening(self, noun: ObjectPhrase) -> str:
        """Scene code's name for a door or a window: its id, or the bare word if any will do."""
        kind = noun.phrase.category
        rooms = self.selector.select_rooms(noun.room) if noun.room else []
        if kind == "window":
            found = [window.id for window in self.world.windows if not rooms or window.room in rooms]
        else:
            found = [door.id for door in self.world.doors if not rooms or set(door.rooms).intersection(rooms)]
        if not found:
            raise InputError(f"There is no {kind} in {rooms[0] if rooms else 'this world'}.")
        if named := self.chunker.ids_in(noun.phrase):
            return named[0]
        return found[0] if rooms else kind


def _take_restrictions(group: NounGroup, has_destination: bool) -> ObjectLink | None:
    """Remove from a group the room and the link that identify its objects, and return that link.

    "From" marks a restriction and "to" a destination. Of unmarked phrases, the last is the destination if there is one.
    """
    spare_phrases = len(group.spaces) + len(group.links) + bool(group.position) - has_destination
    if group.spaces:
        modifiers = group.spaces[0].phrase.modifiers
        could_restrict = not has_destination or group.links or len(group.spaces) > 1
        if FROM in modifiers or (spare_phrases > 0 and TO not in modifiers and could_restrict):
            group.subject.room = group.spaces.pop(0).phrase
            spare_phrases -= 1
    if group.links and group.links[0].target.phrase.category not in OPENINGS:
        modifiers = group.links[0].target.phrase.modifiers
        if FROM in modifiers or (spare_phrases > 0 and TO not in modifiers):
            return group.links.pop(0)
    return None
