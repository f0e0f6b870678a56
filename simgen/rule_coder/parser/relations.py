"""What an object stands by, and which room or place it is in."""

from simgen.rule_coder import vocabulary as known
from simgen.rule_coder.parser.discourse import Discourse, is_small
from simgen.rule_coder.parser.mentions import Mention, MentionLink

_BELOW = ("under", "beneath", "below")


def take_object(talk: Discourse, mention: Mention, relation: str, each: bool, joins: list[str]) -> None:
    last, holder, meaning = talk.last(), talk.holder, known.RELATIONS.get(relation)
    if holder and (holder.role != "setting" or holder is not talk.first_setting()):
        mention.within, mention.each = holder, talk.each
        if not mention.count and not holder.refers and "," in joins:
            mention.is_aside = True
    if holder and holder.name in known.WAYS:
        mention.within = None
        mention.link = MentionLink("along", holder) if mention.count else None
    if talk.position:
        talk.put(mention, talk.position)
        talk.position = ""
    subjects = talk.listed(last, meaning == "on") if last and last.role == "object" else []
    if subjects and meaning not in ("on", "surrounded") and relation:
        subjects = [_standing(talk, subject, mention) for subject in subjects]
    if last and last.role == "place" and last.name in known.WAYS and meaning == "surrounded":
        mention.link = talk.ahead = MentionLink("along", last, relation)
    elif subjects and meaning == "surrounded":
        mention.link = MentionLink("beside" if relation == "flanked_by" else "around", subjects[0], relation)
    elif subjects and relation in _BELOW and talk.catalogue.designs[mention.name].mount is not None:
        mention.link = MentionLink("above", subjects[0], relation)
    elif subjects and relation == "between" and mention.count > 1:
        mention.link = talk.between(mention, subjects[0])
    elif subjects and relation in ("behind", "between"):
        talk.ignore_relation(relation, mention.text)
        subjects[0].link = subjects[0].link or MentionLink("near", mention)
    elif subjects and meaning not in (None, "unknown", "opens"):
        if talk.last_is_each and mention.count == 1 and not mention.refers and subjects[0].count > 1:
            # "Four chairs, each facing a mirror" have a mirror each.
            mention.amount, mention.numbered = subjects[0].amount, True
        for subject in subjects:
            subject.link = talk.link(subject, str(meaning), mention, relation, each)
    elif subjects and joins == ["in"] and each:
        subjects[0].link = MentionLink("with", mention, each=True)
    elif relation or (subjects and joins == ["in"]):
        talk.ignore_relation(relation or "in", mention.text)
    elif talk.ahead and mention.count and _follows_ahead(talk, mention, joins):
        mention.link = talk.ahead
    elif talk.carrier and mention.count:
        _carry(talk, mention, talk.carrier, "with" in joins)


def _standing(talk: Discourse, subject: Mention, target: Mention) -> Mention:
    """In "a desk with a lamp on it, next to the bed", it is the desk that stands there."""
    link = subject.link
    if link and link.target.role == "object" and link.target.link is None and link.target.name != target.name:
        is_carried = link.relation == "on" or (link.relation == "with" and is_small(subject.name, talk.catalogue))
        return link.target if is_carried else subject
    return subject


def _follows_ahead(talk: Discourse, mention: Mention, joins: list[str]) -> bool:
    assert talk.ahead is not None
    is_first = not any(other.link is talk.ahead for other in talk.mentions)
    is_alike = is_small(mention.name, talk.catalogue) or (talk.ahead.relation == "along" and mention.count > 1)
    return is_first or (is_alike and "with" not in joins)


def _carry(talk: Discourse, mention: Mention, carrier: Mention, is_first: bool) -> None:
    if not (is_first or mention.name in known.SEATS or is_small(mention.name, talk.catalogue)):
        talk.carrier = None
        return
    mention.link = MentionLink("with", carrier, each=talk.carries_each)
    mention.within, mention.each = carrier.within, carrier.each and not talk.carries_each


def locate(talk: Discourse, space: Mention, relation: str, each: bool) -> None:
    """ "A table and chairs in the kitchen" places the objects before it that are not placed yet."""
    last, meaning = talk.sentence[-1], known.RELATIONS.get(relation)
    is_way = space.name in known.WAYS or space.stem == "street"
    if is_way or (space.role == "place" and meaning in ("along", "around", "beside", "near")):
        way = Mention("place", "road", space.word, refers=True) if space.stem == "street" else space
        for subject in talk.listed(last):
            subject.link = MentionLink("along", way, relation or "in")
        return
    if meaning not in (None, "on") and relation != "at":
        talk.ignore_relation(relation, space.text)
        return
    for earlier in reversed(talk.sentence if space.role != "setting" else []):
        related = earlier is last or any(a.link and a.link.target is b for a, b in ((earlier, last), (last, earlier)))
        is_indoors = (
            space.name == "outside" and earlier.role == "object" and talk.catalogue.designs[earlier.name].against
        )
        is_placed = (
            earlier.within
            or (earlier.link and earlier.link.words)
            or any(m.link and m.link.words and m.link.target is earlier for m in talk.sentence)
        )
        if earlier.role != "object" or (
            not related and (is_placed or not earlier.count or is_indoors or earlier not in talk.clause)
        ):
            break
        earlier.within, earlier.each = space, each
    talk.carrier = None
    talk.holder = talk.holder if space.role == "setting" or (space.refers and space.name == "room") else None
