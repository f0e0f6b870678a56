"""The parser's state between phrases, and how the joins (prepositions, conjunctions, punctuation) update it."""

from simgen.rule_coder import vocabulary as vocab
from simgen.rule_coder.parser.chunk import Phrase
from simgen.rule_coder.parser.mentions import Mention, MentionLink, ParsedRequest, Role, spaced
from simgen.rule_coder.parser.tokenize import exactly
from simgen.scene.assets.catalogue import Catalogue

_HAVING_VERBS = ("has", "have", "contains", "contain", "holds", "hold", "includes", "features")


def _is_target(mention: Mention, others: list[Mention]) -> bool:
    return any(other.target is mention for other in others)


class Discourse:
    """The context in which the next phrase is understood.

    Attributes:
        mentions: All the mentions so far. `sentence` and `clause` hold those of the current sentence and clause.
        holder: The room or place whose contents are being listed. With `holder_each`, amounts are per room.
        carrier: The object whose contents are being listed, such as the desk in "a desk with a lamp". With
            `carrier_each`, amounts are per object.
        fronted_link: A relation that came before its subject, as in "on the desk is a lamp".
        fronted_position: A position that came before its subject, as in "in the corner is a barrel".
        last_is_each: Whether the last phrase was "each" or "every" of something.
        last_is_denied: Whether the last phrase named something that is not wanted.
        last_unknown: The text of the last phrase, if it named an unknown object, which is not built.
    """

    def __init__(self, parsed: ParsedRequest, catalogue: Catalogue) -> None:
        self.parsed = parsed
        self.catalogue = catalogue
        self.mentions: list[Mention] = []
        self.sentence: list[Mention] = []
        self.clause: list[Mention] = []
        self.holder: Mention | None = None
        self.holder_each = False
        self.carrier: Mention | None = None
        self.carrier_each = False
        self.fronted_link: MentionLink | None = None
        self.fronted_position = ""
        self.last_is_each = False
        self.last_is_denied = False
        self.last_unknown = ""
        self._last_followed_and = False

    @property
    def last(self) -> Mention | None:
        """The last mention in this sentence."""
        return self.sentence[-1] if self.sentence else None

    @property
    def last_object(self) -> Mention | None:
        """The last mention in this sentence, if its role is "object"."""
        return self.last if self.last and self.last.role == "object" else None

    def add(self, mention: Mention) -> None:
        self.mentions.append(mention)
        self.sentence.append(mention)
        self.clause.append(mention)

    def is_small(self, mention: Mention) -> bool:
        return vocab.is_small(mention.name, self.catalogue)

    def last_plural(self, *roles: Role) -> Mention | None:
        """The latest plural mention with one of the `roles`, which is the antecedent of "each" or "them"."""
        for mention in reversed(self.mentions):
            if mention.role in roles and mention.count and (mention.is_plural or mention.count > 1):
                return mention
        return None

    def ignore_relation(self, relation: str, target_text: str = "") -> None:
        """Report a relation of the last mention as ignored."""
        subject = self.last.text if self.last else ""
        self.parsed.ignore(relation, about=f"{subject} {spaced(relation)} {target_text}".strip())

    def read_joins(self, phrase: Phrase) -> str:
        """Update the state for the joins before a phrase. Return their final preposition, or an empty string."""
        joins = list(phrase.joins)
        # In "a table and a rug in the middle", if the rug is unknown, its position must not pass to the table.
        while self.last_unknown and joins and (joins[0] in vocab.POSITIONS or joins[0] in vocab.RELATIONS):
            self.parsed.ignore(joins.pop(0), about=self.last_unknown)
        self.last_unknown = ""
        preposition = ""
        for index, word in enumerate(joins):
            self.ignore_relation(preposition)
            preposition = word if word in vocab.RELATIONS else ""
            self._read_join(word, joins[:index], joins[index + 1 :], phrase)
        self._last_followed_and = "and" in joins
        return preposition

    def _read_join(self, word: str, before: list[str], after: list[str], phrase: Phrase) -> None:
        connective = vocab.CONNECTIVES.get(word)
        last_object = self.last_object
        if word == "either_side" and last_object and last_object.count == 1:
            last_object.amount = exactly(2)
            last_object.numbered = True
        if word in vocab.POSITIONS:
            self._read_position(word, _position_looks_back(before, after, phrase))
        elif connective == ".":
            self.holder = self.carrier = self.fronted_link = None
            self.sentence = []
            self.clause = []
        elif connective in ("with", "without") or (word == "where" and self.last and not last_object):
            self._open_contents(word, before)
        elif connective == "and" and before[-1:] == [","]:
            self._end_clause()
        elif connective == "," and self._last_followed_and and self.holder and self.holder.name in vocab.AREAS:
            self.holder = None

    def _read_position(self, word: str, looks_back: bool) -> None:
        if self.last is None or not looks_back:
            self.parsed.ignore(self.fronted_position)
            self.fronted_position = word
        elif self.last.role == "object":
            for mention in self.conjuncts(self.last):
                self.set_position(mention, word)
        else:
            self.parsed.ignore(word, about=self.last.text)

    def _open_contents(self, word: str, before: list[str]) -> None:
        """Make the noun before a "with", "has" or "without" the holder or the carrier of what follows."""
        each = "each" in before
        owner = (self.last_plural("room", "object") if each else None) or self.last
        if owner and owner.role == "setting" and self.mentions[1:] == [owner]:
            # In "a canteen in a factory, with six tables", the tables are in the canteen.
            first = self.mentions[0]
            if first.role == "room" and not first.numbered:
                owner = first
        is_second_verb = word in _HAVING_VERBS and ("and" in before or "but" in before)
        doors = self.parsed.doors
        if is_second_verb and doors and doors[-1][1] is owner:
            # In "the laundry opens off the kitchen and has a sink", the sink is in the laundry.
            owner = doors[-1][0]
        elif is_second_verb and self.holder and not each:
            owner = self.holder
            each = self.holder_each
        if owner and owner.name in vocab.WAYS:
            # In "a truck on the road with cones around it", the cones are the truck's.
            on_way = (other for other in reversed(self.sentence) if other.target and other.target.name == owner.name)
            owner = next(on_way, owner)
        if owner is None or (vocab.CONNECTIVES[word] == "without" and owner.role == "object"):
            if "," in before:
                self.clause = []
            return
        each = each or self.last_is_each
        self.clause = []
        self.fronted_link = None
        if owner.role == "object":
            self.carrier = owner
            self.carrier_each = each
        else:
            self.carrier = None
            self.holder = owner
            # "The bedrooms have two beds" means two in each.
            self.holder_each = each or (owner.refers and owner.is_plural and owner.part != 1)

    def _end_clause(self) -> None:
        """Handle ", and". It ends the current list. After a single item, it also returns to the enclosing list."""
        if sum(not _is_target(mention, self.clause) for mention in self.clause) == 1:
            if self.carrier is None and self.holder_each and not (self.holder and self.holder.refers):
                self.holder = None
                self.holder_each = False
            self.carrier = self.fronted_link = None
        self.clause = []

    def set_position(self, mention: Mention, word: str) -> None:
        """Give objects a position. In "a table with a lamp in the corner", it is the table that gets it."""
        link = mention.link
        if link and link.target.role == "object" and link.relation in ("on", "with"):
            is_carried = link.words or mention.name in vocab.SEATS or self.is_small(mention)
            if is_carried and not link.target.position:
                mention = link.target
            elif not link.words:
                mention.link = None
        mention.position = vocab.POSITIONS[word]
        if word == "in_each_corner":
            mention.numbered = True
            if mention.count < 4:
                mention.amount = mention.amount.times(4)

    def conjuncts(self, last: Mention, with_small: bool = False) -> list[Mention]:
        """The objects that share a relation with the last: both in "benches and lamps along the path".

        `with_small` also includes small objects, as in "a cup and a book on the desk".
        """
        found = [last]
        for earlier in reversed(self.sentence[:-1]):
            if earlier.role != "object" or earlier.position or earlier.link or earlier.refers or not earlier.count:
                break
            is_alike = (earlier.is_bare_plural and last.is_bare_plural) or (with_small and self.is_small(earlier))
            if not is_alike or _is_target(earlier, self.sentence) or earlier not in self.clause:
                break
            found.append(earlier)
        return found

    def set_empty(self) -> None:
        """Handle "nothing else": the current room or the setting gets no usual furniture."""
        places = (mention for mention in reversed(self.mentions) if mention.role in ("room", "setting"))
        place = self.holder or next(places, None)
        if place is not None:
            place.fill = 0.0

    def make_link(self, subject: Mention, preposition: str, target: Mention, each: bool) -> MentionLink:
        """The link that a preposition makes. A laptop "at" a desk is on it, and a chair "on" each desk is at it."""
        if preposition == "at" and self.is_small(subject):
            preposition = "on"
        elif vocab.RELATIONS[preposition] == "on" and subject.name in vocab.SEATS and target.name in vocab.TABLES:
            preposition = "at"
        relation = vocab.RELATIONS[preposition]
        return MentionLink("beside" if relation == "along" else relation, target, preposition, each)

    def link_between(self, pair: Mention, middle: Mention) -> MentionLink:
        """The link from a `pair` to the object between them: beds go beside a nightstand, and sofas around a table."""
        is_in_line = self.catalogue.designs[pair.name].against and "sofa" not in pair.name
        return MentionLink("beside" if is_in_line else "around", middle, "between")


def _position_looks_back(before: list[str], after: list[str], phrase: Phrase) -> bool:
    """Whether a position describes the previous noun rather than the next. `before` and `after` are the other joins."""
    if not {",", "and", "with"}.intersection(before) or not (phrase.word or phrase.modifiers):
        return True
    if after[:1] == [","]:
        return "and" not in before
    if after[:1] == ["in"]:
        return len(after) == 1 and "and" not in before
    return bool(after) and "." not in before
