"""Reading a change by rule, against the world that it is for."""

import math
from dataclasses import replace

from simgen.coder.edit.clauses import FROM, TO, Clause, Sizing, clauses
from simgen.coder.edit.groups import EVERYTHING, OPENINGS, Group, Grouper, Noun
from simgen.coder.edit.stock import Choice, Stock, Thing
from simgen.coder.edit.wants import Intent, Want
from simgen.coder.offline import vocabulary as known
from simgen.coder.offline.describing import mention_of
from simgen.coder.offline.expecting import expectation
from simgen.coder.offline.fitting import sizes_for
from simgen.coder.offline.lines import Code, call, variable
from simgen.coder.offline.mentions import Mention, Reading
from simgen.coder.offline.phrases import EACH, PRONOUNS, Phrase
from simgen.coder.offline.plan import Plan
from simgen.coder.offline.reading import is_small
from simgen.coder.offline.spaces import Options
from simgen.errors import InputError
from simgen.scene.catalogue import load_catalogue
from simgen.scene.room_kinds import load_room_kinds
from simgen.world.assets import Vec2, Vec3
from simgen.world.world import World

_ABLE = (
    'It can add, remove, move, turn, resize and replace things, as in "add two chairs around the table", and set the '
    "time and the fog. For more, choose a language model with --model."
)
_POSITIONS: dict[str, Options] = {
    "wall": {"against": "wall"},
    "corner": {"against": "corner"},
    "middle": {"middle": True},
}
_UNSAID = ("more", "extra", "additional", "new", FROM, TO)
_SLACK = 0.1


def read_change(change: str, world: World) -> Intent:
    """Raises `InputError` if a clause is not understood, or names what the world does not have."""
    return _Reader(world).read(change)


class _Reader:
    def __init__(self, world: World) -> None:
        self._world, self._catalogue, self._reading, self._intent = world, load_catalogue(), Reading(), Intent()
        self._grouper = Grouper(world, self._catalogue, self._reading)
        self._stock, self._variables = Stock(world, self._grouper), set[str]()

    def read(self, change: str) -> Intent:
        intent, style = self._intent, self._reading.style
        for clause in clauses(self._grouper.without_ids(change)):
            before = len(intent.lines), dict(style)
            if clause.verb == "keep":
                self._grouper.ignore([] if {"else", "rest"} & set(clause.words) else [clause.text])
            elif self._follow(clause) or before == (len(intent.lines), style):
                raise InputError(
                    f'The offline coder is rule-based, and does not understand "{clause.text[:200]}". {_ABLE}'
                )
        self._reading.ignore(str(style.pop("palette", "")))
        if style:
            intent.lines.append(call("style", **style))
            weather = expectation(Reading(style=style), Plan("", []), self._catalogue)
            intent.expected = replace(intent.expected, hours=weather.hours, fog=weather.fog)
        if not intent.lines:
            raise InputError(f'The offline coder is rule-based, and found no change in "{change[:200]}". {_ABLE}')
        intent.ignored, intent.notes = self._reading.ignored, self._stock.notes
        return intent

    def _follow(self, clause: Clause) -> bool:
        """Write the lines for a clause, and tell whether some of it was beyond the rules."""
        verb, style = clause.verb, dict(self._reading.style)
        if verb == "replace":
            clause.words = [{"for": "with", "by": "with"}.get(word, word) for word in clause.words]
        if verb == "remove" and clause.take("fog", "mist", "haze"):
            self._reading.style["fog"] = "none"
        clause.take(*("time", "weather") * (verb == "make"))
        groups, loose = self._grouper.groups(clause.words)
        if self._reading.style != style and not clause.sizings:
            groups = [group for group in groups if group.subject.phrase.word not in PRONOUNS]
        _share(groups)
        if not groups:
            return not all(self._of_a_space(clause, phrase) for _, phrase in loose)
        for _, phrase in loose:
            if "room" in phrase.meanings and clause.word == "give":
                groups[0].ways.append(("", phrase))
                _share(groups[::-1])
            elif not self._of_a_space(clause, phrase):
                return True
        if verb in ("replace", "make", "turn") and not clause.sizings and self._replace(groups, verb):
            return False
        added: dict[int, list[Thing]] = {}
        for group in groups:
            phrase = group.subject.phrase
            is_there = phrase.word in PRONOUNS or bool({"the", *EACH} & set(phrase.said))
            if phrase.meanings.get("object") in OPENINGS:
                raise InputError(
                    f"The offline coder cannot change a {phrase.stem}. Choose a language model with --model."
                )
            if (verb == "remove" and not self._is_sent(group)) or (verb == "" and "no" in phrase.said):
                self._remove(group)
            elif verb in ("move", "remove") or (verb == "add" and is_there and clause.word != "add"):
                self._move(group, clause)
            elif verb == "turn":
                self._turn(group, clause)
            elif verb == "make" and clause.sizings:
                self._resize(group, clause.sizings)
            elif verb == "add" or (verb == "" and {"more", "another"} & set(phrase.said)):
                added[id(group)] = self._add(group, clause.point, added.get(id(group.carrier)))
            else:
                return True
        return False

    def _is_sent(self, group: Group) -> bool:
        """As in "take the lamp to the study"."""
        return any(TO in phrase.said for phrase in (*(p for _, p in group.ways), *(n.phrase for _, n in group.links)))

    def _of_a_space(self, clause: Clause, phrase: Phrase) -> bool:
        """A clause about a room or the ground itself."""
        intent, kind = self._intent, phrase.meanings.get("room")
        if kind and clause.word.startswith(("empty", "clear")):
            everything = Phrase([], [], EVERYTHING, EVERYTHING, {"object": EVERYTHING})
            self._remove(Group(Noun(everything, phrase)))
        elif kind and clause.verb == "add" and "the" not in phrase.said:
            said = [word for word in phrase.said if word not in _UNSAID]
            mention = mention_of(replace(phrase, said=said, meanings={"room": kind}), self._reading)
            sides = mention.measure.sides[:2] if mention.measure else ()
            area = math.prod(sides) if len(sides) == 2 else mention.measure and mention.measure.area
            line = call("room", kind, **({"area": float(area)} if area else {}))
            is_furnished = mention.fill != 0 and kind in load_room_kinds()
            intent.lines += [f"furnish({line})" if is_furnished else line] * min(mention.count, 100)
            rooms = {kind: intent.expected.rooms.get(kind, self._world.room_counts.get(kind, 0)) + mention.count}
            intent.expected, intent.builds = replace(intent.expected, rooms=intent.expected.rooms | rooms), True
        elif (clause.sizings and not kind and not self._world.rooms) or (clause.sizings and phrase.stem == "ground"):
            size = (self._world.bounds[2], self._world.bounds[3], 1.0)
            factors = _factors(clause.sizings, size, "depth")
            width, depth = (round(side * factor, 2) for side, factor in zip(size[:2], factors, strict=False))
            intent.lines.append(call("ground", width, depth))
            intent.expected = replace(intent.expected, size=(width, depth))
        elif (
            kind
            and clause.verb in ("remove", "move", "make", "replace", "turn")
            and clause.words
            and not (self._reading.style and not clause.sizings and clause.verb == "make")
        ):
            self._stock.rooms(phrase)
            raise InputError(
                f'The offline coder cannot do "{clause.text[:200]}", since that would lay all the rooms out anew. It can '
                "add a room, or empty one. For more, choose a language model with --model."
            )
        else:
            return clause.verb in ("make", "") or "setting" in phrase.meanings
        return True

    def _subjects(self, group: Group, destination: bool = False) -> Choice:
        """It takes out of the group whatever only says which things are meant, and leaves any `destination`."""
        ways, links, by = group.ways, group.links, None
        goals = len(ways) + len(links) + bool(group.position) + (not destination)
        if ways and (FROM in ways[0][1].said or (goals > 1 and TO not in ways[0][1].said)):
            if FROM in ways[0][1].said or not destination or links or len(ways) > 1:
                group.subject.room, goals = ways.pop(0)[1], goals - 1
        if links and (FROM in links[0][1].phrase.said or (goals > 1 and TO not in links[0][1].phrase.said)):
            if links[0][1].phrase.meanings.get("object") not in OPENINGS:
                by = links.pop(0)
        if not destination and (ways or links or group.position):
            words = [group.position or "", *(p.word for _, p in ways), *(n.phrase.word for _, n in links)]
            raise InputError(
                f'The offline coder cannot tell which {group.subject.phrase.stem} "{max(words).replace("_", " ")}" '
                "means. Name its room, or give its id, which `simgen inspect` and the world's map show."
            )
        choice = self._stock.choose(group.subject, by)
        self._stock.latest = choice.chosen
        return choice

    def _want(self, verb: str, choice: Choice, line: str, **details: object) -> None:
        self._intent.lines.append(line)
        if all(thing.item for thing in choice.chosen):
            pool, count = frozenset(thing.name for thing in choice.pool), len(choice.chosen)
            want = Want(verb, choice.chosen[0].category, count, count, line, pool)  # type: ignore[arg-type]
            self._intent.wants.append(replace(want, **details))  # type: ignore[arg-type]

    def _remove(self, group: Group) -> None:
        choice = self._subjects(group)
        self._want("remove", choice, call("remove", self._stock.code(choice.chosen)))
        self._stock.things = [thing for thing in self._stock.things if thing not in choice.chosen]

    def _places(self, group: Group, name: str, room: str | None) -> list[tuple[Options, dict[str, object]]]:
        """The `where` arguments for each place that a group names, with what they should lead to."""
        position = known.POSITIONS.get(group.position or "")
        where, wanted = dict(_POSITIONS.get(position or "", {})), dict[str, object]()
        wanted |= {"relation": position} if where else {}
        self._reading.ignore(str(group.position) * (position == "rows"))
        rooms = [phrase for _, phrase in group.ways if "room" in phrase.meanings]
        if group.links:
            (relation, noun), *others = group.links
            self._reading.ignore(*(f"{word} {other.phrase.word}" for word, other in others))
            noun.room = noun.room or (rooms[0] if rooms else None)
            return self._related(relation, noun, name, room, where if position == "middle" else {})
        for relation, phrase in group.ways:
            place = "road" if phrase.stem == "street" else phrase.meanings.get("place")
            if "room" in phrase.meanings or place is None:
                self._reading.ignore(f"{relation} {phrase.word}" * (relation not in ("", "on") and not rooms[1:]))
            elif place != "outside" and not any(region.kind == place for region in self._world.regions):
                raise InputError(f"There is no {phrase.word} in this world.")
            else:
                is_along = place in ("path", "road") or relation in ("along", "around", "beside", "near")
                where = {**({} if is_along else where), "along" if is_along and place != "outside" else "within": place}
        found = [each for phrase in rooms for each in self._stock.rooms(phrase, one=True)]
        return [({"room": each, **where}, {**wanted, "rooms": (each,)}) for each in found] or [(where, wanted)]

    def _related(
        self, relation: str, noun: Noun, name: str, room: str | None, where: Options
    ) -> list[tuple[Options, dict[str, object]]]:
        if (opening := noun.phrase.meanings.get("object")) in OPENINGS:
            named = [self._grouper.ids[word] for word in noun.phrase.said if word in self._grouper.ids]
            rooms = self._stock.rooms(noun.room) if noun.room else []
            there = [w.id for w in self._world.windows if not rooms or w.room in rooms] * (opening == "window")
            there += [d.id for d in self._world.doors if not rooms or set(d.rooms) & set(rooms)] * (opening == "door")
            if not there:
                raise InputError(f"There is no {opening} in {rooms[0] if rooms else 'this world'}.")
            return [({"near": named[0] if named else there[0] if rooms else opening}, {})]
        design = self._catalogue.designs.get(name)
        if relation == "in":
            relation = (
                "on" if design and is_small(name, self._catalogue) else "around" if name in known.SEATS else "beside"
            )
        relation = "beside" if relation == "along" else relation
        if design and (design.mount is not None) != (relation == "above") and relation in ("on", "above"):
            relation = "on" if relation == "above" else "above"
        elif design and design.mount is not None and relation == "near":
            relation = "beside"
        choice = self._stock.choose(noun, near=room, seats=relation == "around")
        anchors = choice.chosen if set(EACH) & set(noun.phrase.said) or noun.phrase.is_plural else choice.chosen[:1]
        self._stock.latest = (
            anchors if noun.phrase.word in PRONOUNS or "the" in noun.phrase.said else self._stock.latest
        )
        extra = where if relation == "on" else {}
        rooms = sorted({thing.room for thing in choice.pool if thing.room}) if noun.room else []
        wanted: dict[str, object] = {"relation": relation, "rooms": tuple(rooms)}
        return [
            (
                {relation: self._stock.code([a]), **extra},
                {
                    **wanted,
                    "other": noun.phrase.meanings.get("object", a.category)
                    if a.category.endswith(noun.phrase.stem)
                    else a.category,
                },
            )
            for a in anchors
        ]

    def _mention(self, phrase: Phrase, room: str | None) -> Mention:
        name = phrase.meanings.get("object", "")
        kinds = [each.kind for each in self._world.rooms if each.id == room] or ["park"] * (not self._world.rooms)
        local = known.LOCAL_NAMES.get(kinds[0], {}).get(phrase.stem) if kinds else None
        name = local if local and (room or local in self._world.object_counts) else name
        if name not in self._catalogue.designs and not any(thing.category == name for thing in self._stock.things):
            raise InputError(
                f'The offline coder cannot add "{phrase.word}". Name an asset: `simgen assets list` shows them.'
            )
        said = [word for word in phrase.said if word not in _UNSAID and word not in self._grouper.ids]
        return mention_of(replace(phrase, said=said, meanings={"object": name}), self._reading)

    def _maker(self, mention: Mention, **where: object) -> str:
        """The call that adds an asset, or a box like one that the world has."""
        if mention.name in self._catalogue.designs:
            return call("place", mention.name, **sizes_for(mention, self._catalogue), **where)
        model = next((item for item in self._world.objects if item.category == mention.name), None)
        if model is None or model.is_wall:
            raise InputError(f"The offline coder cannot add a {mention.word}. Choose a language model with --model.")
        if len(model.asset.parts) > 1:
            return call("place", mention.name, **where)
        return call("box", mention.name, size=model.asset.size, colour=model.asset.parts[0].colour, **where)

    def _add(self, group: Group, point: Vec2 | None, carriers: list[Thing] | None) -> list[Thing]:
        phrase, stock = group.subject.phrase, self._stock
        if group.subject.room:
            self._reading.ignore(group.subject.room.word)
        rooms = [room for _, way in group.ways if "room" in way.meanings for room in stock.rooms(way)]
        mention = self._mention(phrase, rooms[0] if rooms else None)
        name, corners = mention.name, 4 if group.position == "in_each_corner" else 1
        is_small_thing = name in self._catalogue.designs and is_small(name, self._catalogue)
        places = self._places(group, name, None)
        if carriers and not group.links:
            relation = "on" if is_small_thing else "around" if name in known.SEATS else "near"
            places = [({relation: Code(thing.name)}, {}) for thing in carriers]
        elif point is not None:
            places = [({"at": point}, {"at": point})]
        amount, made = mention.amount.times(corners if mention.count < 4 else 1), []
        shares = [amount.count] * len(places)
        if group.links and (target := group.links[0][1].phrase).is_plural and not set(EACH) & set(target.said):
            shares = [len(range(index, amount.count, len(places))) for index in range(len(places))]
        for (where, wanted), count in zip(places, shares, strict=True):
            if not count:
                continue
            if is_small_thing and set(where) <= {"room"} and not group.position:
                tops = [t for t in stock.things if t.category in known.TABLES and where.get("room") in (None, t.room)]
                where = {"on": stock.code(tops[:1])} if tops else where
            number = {"count": count} if count > 1 else {}
            is_moved = "at" in where or any(
                str(where.get("near")).endswith(word) or f"{word}_" in str(where.get("near")) for word in OPENINGS
            )
            if "at" in where and count > 1:
                raise InputError(f"One point takes one object, and the change has {count}. Give each its own.")
            line = (
                call("move", Code(self._maker(mention, **number)), **where)
                if is_moved
                else self._maker(mention, **where, **number)
            )
            room = next(iter(wanted.get("rooms") or ()), None)  # type: ignore[call-overload]
            made.append(Thing(variable(f"new_{name}", self._variables), name, room))
            self._intent.lines.append(f"{made[-1].name} = {line}")
            least, most = (amount.least, amount.most) if count == amount.count else (count, amount.most and count)
            self._intent.wants.append(replace(Want("add", name, least, most, line), **wanted))  # type: ignore[arg-type]
        stock.things += made
        stock.latest = stock.latest if group.links and is_small_thing else made
        return made

    def _move(self, group: Group, clause: Clause) -> None:
        choice = self._subjects(group, destination=clause.point is None and not clause.steps)
        first, what = choice.chosen[0], self._stock.code(choice.chosen)
        if clause.point is not None:
            self._want("move", choice, call("move", what, at=clause.point), at=clause.point)
        elif clause.steps:
            by = clause.shift(first.item.yaw if first.item else 0.0)
            self._want("move", choice, call("move", what, by=by), by=by)
        else:
            everything, self._stock.things = (
                self._stock.things,
                [t for t in self._stock.things if t not in choice.chosen],
            )
            where, wanted = self._places(group, first.category, first.room)[0]
            self._stock.things, self._stock.latest = everything, choice.chosen
            if not where and group.position != "on_the_floor":
                raise InputError(
                    f'"{clause.text[:200]}" does not say where to, in words that the offline coder knows. Try "into the '
                    'kitchen", "next to the bed", "against the wall", "1 m north" or "to (3, 4)".'
                )
            self._want("move", choice, call("move", what, **(where or {"against": "nothing"})), **wanted)

    def _turn(self, group: Group, clause: Clause) -> None:
        faced = [group.links.pop()[1]] if group.links and group.links[-1][0] == "facing" else []
        choice = self._subjects(group)
        if not faced:
            how = {"yaw": float(clause.steps[0][1])} if clause.steps else {"turn": clause.turn}
            self._want("move", choice, call("move", self._stock.code(choice.chosen), **how), turned=how.get("turn"))
        for thing in choice.chosen if faced else ():
            other = self._stock.choose(faced[0], near=thing.room).chosen[0]
            if thing.item is None or other.item is None:
                raise InputError("The offline coder cannot turn to what it has just added. Add it with facing.")
            x, y = (b - a for a, b in zip(thing.item.position[:2], other.item.position[:2], strict=True))
            line = call("move", self._stock.code([thing]), yaw=float(round(math.degrees(math.atan2(y, x)) % 360)))
            self._want("move", Choice([thing], choice.pool), line)

    def _resize(self, group: Group, sizings: list[Sizing]) -> None:
        choice = self._subjects(group)
        if not all(thing.item for thing in choice.chosen):
            raise InputError('The offline coder sizes what it adds as it adds it, as in "add a 2 m long table".')
        sizes: dict[str, dict[int, Vec2]] = {}
        calls: dict[tuple[float, ...], list[Thing]] = {}
        for thing in choice.pool:
            factors = _factors(sizings, thing.item.asset.size) if thing.item else (1.0, 1.0, 1.0)
            if all(not each.side and each.is_vague for each in sizings) and _keeps_its_height(thing):
                factors = (*factors[:2], 1.0)
            if any(each.is_vague for each in sizings):
                sizes[thing.name] = {-1: (1.02, math.inf) if math.prod(factors) > 1 else (0.0, 0.98)}
            else:
                sizes[thing.name] = {i: (f * (1 - _SLACK), f * (1 + _SLACK)) for i, f in enumerate(factors) if f != 1}
            if thing in choice.chosen:
                calls.setdefault(factors, []).append(thing)
        for factors, things in calls.items():
            if min(factors) <= 0:
                raise InputError(f"That would leave nothing of {things[0].name}. To take it out, say remove.")
            how: Options = {"scale": factors[0] if len(set(factors)) == 1 else factors}
            if all(each.metres and each.side in ("length", "depth", "height") for each in sizings):
                how = {each.side: each.metres for each in sizings}
            line = call("resize", self._stock.code(things), **how)
            self._want("resize", Choice(things, choice.pool), line, sizes=sizes)

    def _replace(self, groups: list[Group], verb: str) -> bool:
        """As in "replace the sofa with a bed" and "turn the sofa into a bed"."""
        old, *new = groups
        if not new and old.links and TO in old.links[-1][1].phrase.said and old.links[-1][0] == "in":
            new = [Group(old.links.pop()[1])]
        elif not new or (verb != "replace" and new[0].subject.phrase.joins):
            return False
        if new[0].ways and not old.ways:
            old.ways, new[0].ways = new[0].ways, []
        if "the" in new[0].subject.phrase.said or (verb == "replace" and new[0].carrier is None):
            raise InputError(
                'The offline coder replaces one kind of thing with a new one, as in "swap the sofa for a bed".'
            )
        choice = self._subjects(old)
        mention, count = self._mention(new[0].subject.phrase, choice.chosen[0].room), len(choice.chosen)
        is_each = not mention.numbered and (count > 1 or mention.count == 1)
        each, spare = (
            (1, 0)
            if (is_each and mention.word != mention.stem) or count == mention.count
            else divmod(mention.count, count)
        )
        replaced, gone = (choice.chosen, []) if each else (choice.chosen[:spare], choice.chosen[spare:])
        if gone:
            self._intent.lines.append(call("remove", self._stock.code(gone)))
        self._reading.ignore(*[mention.measure.word] if mention.measure else [], "size" * (mention.scale != 1))
        line = call("replace", self._stock.code(replaced), mention.name, **({"count": each} if each > 1 else {}))
        made = Thing(variable(f"new_{mention.name}", self._variables), mention.name, choice.chosen[0].room)
        self._want("remove", choice, line)
        self._intent.lines[-1] = f"{made.name} = {line}"
        total = each * count + spare
        if each and spare:
            self._intent.lines.append(self._maker(mention, near=Code(f"{made.name}[0]"), count=spare))
        rooms = tuple(sorted({thing.room for thing in choice.pool if thing.room}))
        self._intent.wants.append(Want("add", mention.name, total, total, line, rooms=rooms))
        self._stock.things = [*(thing for thing in self._stock.things if thing not in choice.chosen), made]
        self._stock.latest = [made]
        for group in new[1:]:
            self._add(group, None, [made])
        return True


def _share(groups: list[Group]) -> None:
    """In "a table and two chairs in the kitchen", the kitchen is for both."""
    for earlier, later in zip(groups[-2::-1], groups[::-1], strict=False):
        if not (earlier.ways or earlier.links or earlier.position):
            earlier.ways = list(later.ways)
            is_alike = ("the" in earlier.subject.phrase.said) == ("the" in later.subject.phrase.said)
            if is_alike and not later.carrier and later.links and later.links[0][0] == "on":
                target = later.links[0][1].phrase
                is_other = target.word not in PRONOUNS and target.stem != earlier.subject.phrase.stem
                name, catalogue = earlier.subject.phrase.meanings.get("object", ""), load_catalogue()
                if is_other and name in catalogue.designs and is_small(name, catalogue):
                    earlier.links = list(later.links)


def _keeps_its_height(thing: Thing) -> bool:
    """A bigger table or bed is no higher."""
    return (
        thing.item is not None
        and any(part.surface for part in thing.item.asset.parts)
        and thing.item.asset.size[2] < 1.1
    ) or thing.category.endswith(("bed", "sofa", "bench"))


def _factors(sizings: list[Sizing], size: Vec3, wide: str = "") -> tuple[float, ...]:
    """How many times as long each side becomes. The side that is `wide` is an asset's width unless a length is given."""
    longer = int(size[1] >= size[0])
    index = {"length": longer, "breadth": 1 - longer, "depth": 0, "width": 1, "height": 2}
    index["short"] = 2 if size[2] > size[longer] else longer
    if wide:
        index |= {"width": 0, "depth": 1}
        index |= {"length": 0, "breadth": 1} if len(sizings) > 1 and size[0] >= size[1] else {}
    elif any(each.side == "length" for each in sizings):
        index["width"] = 1 - longer
    factors = [1.0, 1.0, 1.0]
    for each in sizings:
        for i in [index[each.side]] if each.side else range(3):
            factors[i] = round((each.metres or size[i] * each.factor + each.more) / size[i], 4)
    return tuple(factors)
