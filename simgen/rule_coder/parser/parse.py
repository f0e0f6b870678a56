"""Joining a request's phrases up: what is in which room, what stands by what, and which rooms connect."""

from simgen.rule_coder import vocabulary as known
from simgen.rule_coder.parser.chunk import EACH, Phrase, Phraser
from simgen.rule_coder.parser.coreference import resolve
from simgen.rule_coder.parser.discourse import Discourse
from simgen.rule_coder.parser.mentions import Mention, MentionLink, ParsedRequest
from simgen.rule_coder.parser.normalize import plainly
from simgen.rule_coder.parser.pronouns import take_nounless
from simgen.rule_coder.parser.relations import locate, take_object
from simgen.rule_coder.parser.resolve import sum_up
from simgen.rule_coder.parser.senses import choose_meanings, mention_of
from simgen.rule_coder.parser.tokenize import exactly, is_number
from simgen.rule_coder.unmet import note_counts, note_placings, note_skipped_verbs, note_stand_ins
from simgen.scene.assets.catalogue import Catalogue, singular
from simgen.scene.assets.tables import RoomKind


def parse_request(request: str, catalogue: Catalogue, room_kinds: dict[str, RoomKind]) -> ParsedRequest:
    reading = ParsedRequest()
    phrases = Phraser(catalogue, room_kinds, reading).phrases(plainly(request, reading))
    note_skipped_verbs(phrases, reading, catalogue)
    talk, whole = Discourse(reading, catalogue), choose_meanings(phrases)
    resolve(phrases)
    for phrase, after in zip(phrases, [*phrases[1:], None], strict=True):
        if (mention := _take(talk, phrase, after)) is not None and phrase is whole:
            mention.measure, mention.shape = (
                mention.measure or reading.whole.measure,
                mention.shape or reading.whole.shape,
            )
            reading.whole = mention
        note_placings(talk.mentions, reading)
    reading.ignore(talk.position)
    sum_up(reading, talk.mentions, room_kinds)
    note_counts(reading)
    note_stand_ins(reading)
    return reading


def _take(talk: Discourse, phrase: Phrase, after: Phrase | None) -> Mention | None:
    relation = talk.follow(phrase)
    joins = [known.BREAKS[word] for word in phrase.joins if word in known.BREAKS]
    if not phrase.meanings:
        take_nounless(talk, phrase, relation, after)
        talk.unknown = phrase.text if _names_a_thing(talk, phrase) else ""
        if after and "object" in after.meanings and set(EACH) & set(talk.reading.ignored_in.get(phrase.text, ())):
            # In "two desks, each accompanied by a chair", the chairs are not counted for each.
            talk.reading.ignore(f"the number of {after.word}", about=after.text)
        talk.denies = "no" in phrase.said or (bool(phrase.said) and _is_denied(talk, joins, phrase.said))
        return None
    if "nothing_else" in phrase.said:
        phrase.said.remove("nothing_else")
        talk.empty()
    mention, last = mention_of(phrase, talk.reading), talk.last()
    each, meaning = bool(set(EACH) & set(phrase.said)), known.RELATIONS.get(relation)
    if not mention.numbered and _is_denied(talk, joins, phrase.said):
        mention.amount, mention.refers, mention.fill = exactly(0), False, 0.0 if mention.role == "knob" else None
    elif "or" in joins:
        talk.ignore_relation("or", mention.text)
    if _is_ahead(talk, phrase, mention, meaning, after):
        talk.ahead = MentionLink("along" if mention.role == "place" else str(meaning), mention, relation, each)
        mention.within = talk.holder if mention.role == "object" and not mention.refers else None
    elif mention.role == "object":
        take_object(talk, mention, relation, each, joins)
    elif mention.role in ("room", "setting") and meaning == "opens" and (room := _subject_room(talk)):
        _take_door(talk, room, mention)
    elif last and last.role == "object" and (joins == ["in"] or relation) and mention.role != "knob":
        locate(talk, mention, relation, each)
    elif last and last.role == mention.role == "room" and meaning == "beside":
        talk.reading.doors.append((last, mention))
    else:
        opens_clause = relation in ("on", "at") and (last is None or bool(joins))
        if not opens_clause:
            talk.ignore_relation(relation, mention.text)
        if mention.role == "knob" and last and last.role == "object" and joins == ["in"]:
            talk.ignore_relation("in", mention.text)
        doors = talk.reading.doors
        if doors and doors[-1][1] is last and mention.role == "room" and joins in (["and"], [","]):
            # "The hall leads to the kitchen and the study", but not "and the study has a desk".
            doors += [(doors[-1][0], mention)] * (mention.refers and not _goes_on(after))
        _take_space(talk, mention, phrase, opens_clause or joins[-1:] == ["in"], each)
    talk.denies = mention.count == 0
    talk.last_is_each = each and not relation
    talk.sentence.append(mention)
    talk.clause.append(mention)
    talk.mentions.append(mention)
    return mention


def _names_a_thing(talk: Discourse, phrase: Phrase) -> bool:
    """Whether ignored words are one more item in a list of objects."""
    is_listed = bool(phrase.joins) and known.BREAKS.get(phrase.joins[-1]) in ("and", ",", "with")
    if not (is_listed and phrase.said and phrase.said[-1] in talk.reading.ignored_in.get(phrase.text, ())):
        return False
    is_plural = singular(phrase.said[-1]) != phrase.said[-1]
    return is_plural or phrase.said[0] in ("a", "an") or is_number(phrase.said[0])


def _is_ahead(talk: Discourse, phrase: Phrase, mention: Mention, meaning: str | None, after: Phrase | None) -> bool:
    if meaning in (None, "unknown", "opens", "surrounded") or after is None or "object" not in after.meanings:
        return False
    is_way = mention.role == "place" and mention.name in known.WAYS
    if not (is_way or mention.role == "object"):
        return False
    return after.joins in ([], [","]) if talk.last() is None else not after.joins and len(phrase.joins) > 1


def _subject_room(talk: Discourse) -> Mention | None:
    """The room that opens into another. In "a kitchen with a table, opening into", it is not the last noun."""
    rooms = (mention for mention in reversed(talk.sentence or talk.mentions) if mention.role in ("room", "setting"))
    last = talk.last()
    if last is None:
        # "A door leads to the yard" from the place that the last sentence was about.
        starts = (mention.within or mention for mention in reversed(talk.mentions))
        return next((mention for mention in starts if mention.role in ("room", "setting")), None)
    return talk.holder if last.role == "object" and talk.holder else next(rooms, None)


def _take_door(talk: Discourse, room: Mention, other: Mention) -> None:
    """In "two bedrooms and a bathroom off a hall", they all are."""
    talk.reading.doors.append((room, other))
    for earlier in reversed(talk.sentence if other.name == "hall" else []):
        if earlier.role == "room" and earlier is not room and earlier.name != "hall" and not earlier.link:
            talk.reading.doors.append((earlier, other))
        elif earlier is not room:
            break
    talk.holder = talk.carrier = None


def _take_space(talk: Discourse, mention: Mention, phrase: Phrase, locates: bool, each: bool) -> None:
    if "suite" in mention.stem or "ensuite" in phrase.said:
        _take_en_suite(talk, mention)
        return
    talk.holder, talk.carrier, talk.each = (mention if locates else None), None, each
    talk.ahead = None


def _take_en_suite(talk: Discourse, mention: Mention) -> None:
    """The link of a bathroom is to the bedroom that it opens off."""
    if mention.name == "bedroom":
        bathroom = Mention("room", "bathroom", "en-suite", amount=mention.amount, link=MentionLink("opens", mention))
        talk.mentions.append(bathroom)
        talk.holder = None
    elif talk.holder and talk.holder.name == "bedroom":
        mention.link = MentionLink("opens", talk.holder)
        mention.amount = mention.amount.times(talk.holder.count if talk.each else 1)
    else:
        mention.link = MentionLink("opens", Mention("room", "bedroom", refers=True))


def _is_denied(talk: Discourse, joins: list[str], said: list[str]) -> bool:
    """Whether a noun comes after "without", or carries on a list of things that are not wanted."""
    if "without" in joins:
        return True
    after_denial = talk.denies and bool(joins) and "." not in joins
    return after_denial and (joins[-1] == "or" or (joins[-1] in (",", "and") and not said))


def _goes_on(after: Phrase | None) -> bool:
    """Whether the noun before a phrase starts a clause of its own."""
    return after is not None and bool(after.joins) and after.joins[0] not in (",", ".", "and")
