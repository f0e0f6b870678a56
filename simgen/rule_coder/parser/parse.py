"""Parsing a request: attaching each phrase to the ones before it, as a room's contents, a relation or a door."""

from simgen.rule_coder import vocabulary as vocab
from simgen.rule_coder.parser.chunk import Chunker, Phrase
from simgen.rule_coder.parser.coreference import attach_nounless, resolve_partitives
from simgen.rule_coder.parser.discourse import Discourse
from simgen.rule_coder.parser.mentions import Mention, MentionLink, ParsedRequest
from simgen.rule_coder.parser.normalize import normalize_request
from simgen.rule_coder.parser.resolve import resolve_mentions
from simgen.rule_coder.parser.senses import choose_senses, make_mention
from simgen.rule_coder.parser.tokenize import exactly, is_number, tokenize
from simgen.rule_coder.unmet import record_counts, record_placements, report_skipped_verbs, report_stand_ins
from simgen.scene.assets.catalogue import Catalogue, singular
from simgen.scene.assets.tables import RoomKind


def chunk_request(
    request: str, catalogue: Catalogue, room_kinds: dict[str, RoomKind], parsed: ParsedRequest
) -> list[Phrase]:
    """The noun phrases of a request. Style words and ignored words are recorded in `parsed`."""
    tokens = tokenize(normalize_request(request, parsed), parsed)
    return Chunker(catalogue, room_kinds, parsed).chunk(tokens)


def parse_request(request: str, catalogue: Catalogue, room_kinds: dict[str, RoomKind]) -> ParsedRequest:
    """Parse a request, with the catalogue's assets and the `room_kinds` as its known nouns."""
    parsed = ParsedRequest()
    phrases = chunk_request(request, catalogue, room_kinds, parsed)
    report_skipped_verbs(phrases, parsed, catalogue)
    setting_phrase = choose_senses(phrases)
    resolve_partitives(phrases)
    state = Discourse(parsed, catalogue)
    for phrase, following in zip(phrases, [*phrases[1:], None], strict=True):
        preposition = state.read_joins(phrase)
        if not phrase.senses:
            _read_nounless(state, phrase, preposition, following)
        else:
            mention = _read_noun(state, phrase, preposition, following)
            if phrase is setting_phrase:
                mention.measure = mention.measure or parsed.whole.measure
                mention.shape = mention.shape or parsed.whole.shape
                parsed.whole = mention
        record_placements(state.mentions, parsed)
    parsed.ignore(state.fronted_position)
    resolve_mentions(parsed, state.mentions, room_kinds)
    record_counts(parsed)
    report_stand_ins(parsed)
    return parsed


def _connectives(phrase: Phrase) -> list[str]:
    return [vocab.CONNECTIVES[word] for word in phrase.joins if word in vocab.CONNECTIVES]


def _is_denied(state: Discourse, phrase: Phrase) -> bool:
    """Whether a phrase is negated: it follows "without", or continues a list of unwanted things."""
    connectives = _connectives(phrase)
    if "without" in connectives:
        return True
    if not (state.last_is_denied and connectives) or "." in connectives:
        return False
    return connectives[-1] == "or" or (connectives[-1] in (",", "and") and not phrase.modifiers)


def _read_nounless(state: Discourse, phrase: Phrase, preposition: str, following: Phrase | None) -> None:
    attach_nounless(state, phrase, preposition, following)
    ignored = state.parsed.ignored_in.get(phrase.text, [])
    state.last_unknown = phrase.text if _names_unknown_object(phrase, ignored) else ""
    if following and "object" in following.senses and not vocab.EACH.isdisjoint(ignored):
        # In "two desks, each accompanied by a chair", "each" is lost, so the number of chairs is wrong.
        state.parsed.ignore(f"the number of {following.word}", about=following.text)
    state.last_is_denied = "no" in phrase.modifiers or (bool(phrase.modifiers) and _is_denied(state, phrase))


def _names_unknown_object(phrase: Phrase, ignored: list[str]) -> bool:
    """Whether the ignored words of a phrase are one more item in a list of objects."""
    is_listed = vocab.CONNECTIVES.get(phrase.last_join) in ("and", ",", "with")
    if not (is_listed and phrase.modifiers and phrase.modifiers[-1] in ignored):
        return False
    noun = phrase.modifiers[-1]
    return singular(noun) != noun or phrase.is_indefinite or is_number(phrase.modifiers[0])


def _read_noun(state: Discourse, phrase: Phrase, preposition: str, following: Phrase | None) -> Mention:
    if "nothing_else" in phrase.modifiers:
        phrase.modifiers.remove("nothing_else")
        state.set_empty()
    mention = make_mention(phrase, state.parsed)
    connectives = _connectives(phrase)
    relation = vocab.RELATIONS.get(preposition, "")
    last = state.last
    if not mention.numbered and _is_denied(state, phrase):
        mention.amount = exactly(0)
        mention.refers = False
        mention.fill = 0.0 if mention.role == "parameter" else None
    elif "or" in connectives:
        state.ignore_relation("or", mention.text)

    if _is_fronted(state, phrase, mention, relation, following):
        relation = "along" if mention.role == "place" else relation
        state.fronted_link = MentionLink(relation, mention, preposition, phrase.has_each)
        mention.within = state.holder if mention.role == "object" and not mention.refers else None
    elif mention.role == "object":
        _enter_holder(state, mention, connectives)
        _attach_object(state, mention, phrase, preposition)
    elif mention.role in ("room", "setting") and relation == "opens" and (room := _find_door_subject(state)):
        _add_door(state, room, mention)
    elif state.last_object and (connectives == ["in"] or preposition) and mention.role != "parameter":
        _locate_objects(state, mention, preposition, phrase.has_each)
    elif last and last.role == mention.role == "room" and relation == "beside":
        state.parsed.doors.append((last, mention))
    else:
        _attach_space(state, mention, phrase, preposition, following)
    state.last_is_denied = mention.count == 0
    state.last_is_each = phrase.has_each and not preposition
    state.add(mention)
    return mention


def _is_fronted(state: Discourse, phrase: Phrase, mention: Mention, relation: str, following: Phrase | None) -> bool:
    """Whether a noun is the target of a relation whose subject follows, as in "on the desk is a lamp"."""
    if relation in ("", "unknown", "opens", "surrounded") or following is None or "object" not in following.senses:
        return False
    if not (mention.role == "object" or (mention.role == "place" and mention.name in vocab.WAYS)):
        return False
    if state.last is None:
        return following.joins in ([], [","])
    return not following.joins and len(phrase.joins) > 1


def _enter_holder(state: Discourse, mention: Mention, connectives: list[str]) -> None:
    """Put objects in the room or place whose contents are being listed, and apply any fronted position."""
    holder = state.holder
    first_setting = next((other for other in state.mentions if other.role == "setting"), None)
    if holder and holder is not first_setting:
        mention.within = holder
        mention.each = state.holder_each
        mention.is_aside = not mention.count and not holder.refers and "," in connectives
    if holder and holder.name in vocab.WAYS:
        mention.within = None
        mention.link = MentionLink("along", holder) if mention.count else None
    if state.fronted_position:
        state.set_position(mention, state.fronted_position)
        state.fronted_position = ""


def _attach_object(state: Discourse, mention: Mention, phrase: Phrase, preposition: str) -> None:
    """Link objects to the previous objects, to the open carrier, or to the target of a fronted relation."""
    last = state.last
    connectives = _connectives(phrase)
    follows_path_or_road = last is not None and last.role == "place" and last.name in vocab.WAYS
    if last and follows_path_or_road and vocab.RELATIONS.get(preposition) == "surrounded":
        # "A path lined with bushes".
        mention.link = state.fronted_link = MentionLink("along", last, preposition)
    elif state.last_object and preposition:
        _relate_objects(state, state.last_object, preposition, mention, phrase.has_each)
    elif state.last_object and connectives == ["in"] and phrase.has_each:
        state.last_object.link = MentionLink("with", mention, each=True)
    elif preposition or (state.last_object and connectives == ["in"]):
        state.ignore_relation(preposition or "in", mention.text)
    elif mention.count and _takes_fronted_link(state, mention, connectives):
        mention.link = state.fronted_link
    elif mention.count and state.carrier:
        if "with" in connectives or mention.name in vocab.SEATS or state.is_small(mention):
            mention.link = MentionLink("with", state.carrier, each=state.carrier_each)
            mention.within = state.carrier.within
            mention.each = state.carrier.each and not state.carrier_each
        else:
            state.carrier = None


def _relate_objects(state: Discourse, last: Mention, preposition: str, target: Mention, each: bool) -> None:
    """Link the two sides of "`last` `preposition` `target`". Some prepositions, such as "under", reverse the link."""
    relation = vocab.RELATIONS[preposition]
    subjects = state.conjuncts(last, with_small=relation == "on")
    if relation not in ("on", "surrounded"):
        subjects = [_find_support(state, subject, target) for subject in subjects]
    first = subjects[0]
    if relation == "surrounded":
        target.link = MentionLink("beside" if preposition == "flanked_by" else "around", first, preposition)
    elif preposition in ("under", "beneath", "below") and state.catalogue.designs[target.name].mount is not None:
        target.link = MentionLink("above", first, preposition)
    elif preposition == "between" and target.count > 1:
        target.link = state.link_between(target, first)
    elif preposition in ("behind", "between"):
        state.ignore_relation(preposition, target.text)
        first.link = first.link or MentionLink("near", target)
    elif relation in ("unknown", "opens"):
        state.ignore_relation(preposition, target.text)
    else:
        if state.last_is_each and target.count == 1 and not target.refers and first.count > 1:
            # "Four chairs, each facing a mirror" have a mirror each.
            target.amount = first.amount
            target.numbered = True
        for subject in subjects:
            subject.link = state.make_link(subject, preposition, target, each)


def _find_support(state: Discourse, subject: Mention, target: Mention) -> Mention:
    """The real subject of a relation. In "a desk with a lamp on it, next to the bed", it is the desk, not the lamp."""
    link = subject.link
    if link is None or link.target.role != "object" or link.target.link or link.target.name == target.name:
        return subject
    is_carried = link.relation == "on" or (link.relation == "with" and state.is_small(subject))
    return link.target if is_carried else subject


def _takes_fronted_link(state: Discourse, mention: Mention, connectives: list[str]) -> bool:
    """Whether objects are a subject of the open fronted relation, as both are in "on it a cup and a book"."""
    link = state.fronted_link
    if link is None:
        return False
    is_first = not any(other.link is link for other in state.mentions)
    is_alike = state.is_small(mention) or (link.relation == "along" and mention.count > 1)
    return is_first or (is_alike and "with" not in connectives)


def _locate_objects(state: Discourse, space: Mention, preposition: str, each: bool) -> None:
    """Put the preceding objects in a room or a place. "A table and chairs in the kitchen" puts both there."""
    last = state.sentence[-1]
    relation = vocab.RELATIONS.get(preposition)
    is_way = space.name in vocab.WAYS or space.stem == "street"
    if is_way or (space.role == "place" and relation in ("along", "around", "beside", "near")):
        way = Mention("place", "road", space.word, refers=True) if space.stem == "street" else space
        for subject in state.conjuncts(last):
            subject.link = MentionLink("along", way, preposition or "in")
        return
    if relation not in (None, "on") and preposition != "at":
        state.ignore_relation(preposition, space.text)
        return
    state.carrier = None
    if space.role == "setting":
        return
    for earlier in reversed(state.sentence):
        is_related = earlier is last or earlier.target is last or last.target is earlier
        if earlier.role != "object" or not (is_related or _is_unlocated(state, earlier, space)):
            break
        earlier.within = space
        earlier.each = each
    if not space.is_any_room:
        state.holder = None


def _is_unlocated(state: Discourse, mention: Mention, space: Mention) -> bool:
    """Whether objects earlier in the clause have no place yet, and could be in a space."""
    is_target = any(other.stated_link and other.target is mention for other in state.sentence)
    if mention.within or mention.stated_link or is_target or not mention.count or mention not in state.clause:
        return False
    return not (space.name == "outside" and state.catalogue.designs[mention.name].against)


def _find_door_subject(state: Discourse) -> Mention | None:
    """The room that opens into another. In "a kitchen with a table, opening into", it is not the last noun."""
    if state.last_object and state.holder:
        return state.holder
    # At the start of a sentence, use the place that was mentioned last.
    candidates = state.sentence or [mention.within or mention for mention in state.mentions]
    return next((mention for mention in reversed(candidates) if mention.role in ("room", "setting")), None)


def _add_door(state: Discourse, room: Mention, other: Mention) -> None:
    """Join two rooms. In "two bedrooms and a bathroom off a hall", all of them open off it."""
    state.parsed.doors.append((room, other))
    state.holder = state.carrier = None
    if other.name != "hall":
        return
    for earlier in reversed(state.sentence):
        if earlier is room:
            continue
        if earlier.role != "room" or earlier.name == "hall" or earlier.link:
            break
        state.parsed.doors.append((earlier, other))


def _attach_space(
    state: Discourse, mention: Mention, phrase: Phrase, preposition: str, following: Phrase | None
) -> None:
    """Handle a setting, room, place or parameter that has no relation to the previous noun."""
    connectives = _connectives(phrase)
    opens_clause = preposition in ("on", "at") and (state.last is None or bool(connectives))
    if not opens_clause:
        state.ignore_relation(preposition, mention.text)
    if mention.role == "parameter" and state.last_object and connectives == ["in"]:
        state.ignore_relation("in", mention.text)
    doors = state.parsed.doors
    if doors and doors[-1][1] is state.last and mention.role == "room" and connectives in (["and"], [","]):
        # "The hall leads to the kitchen and the study", but not "and the study has a desk".
        is_subject = following is not None and following.first_join not in ("", ",", ".", "and")
        if mention.refers and not is_subject:
            doors.append((doors[-1][0], mention))
    if "suite" in mention.stem or "ensuite" in phrase.modifiers:
        _attach_en_suite(state, mention)
        return
    state.holder = mention if opens_clause or connectives[-1:] == ["in"] else None
    state.holder_each = phrase.has_each
    state.carrier = state.fronted_link = None


def _attach_en_suite(state: Discourse, mention: Mention) -> None:
    """Link a bathroom to the bedroom that it opens off."""
    if mention.name == "bedroom":
        link = MentionLink("opens", mention)
        state.mentions.append(Mention("room", "bathroom", "en-suite", amount=mention.amount, link=link))
        state.holder = None
    elif state.holder and state.holder.name == "bedroom":
        mention.link = MentionLink("opens", state.holder)
        if state.holder_each:
            mention.amount = mention.amount.times(state.holder.count)
    else:
        mention.link = MentionLink("opens", Mention("room", "bedroom", refers=True))
