"""Putting the many ways to ask for one thing into the few that the reader knows."""

import re
from fnmatch import fnmatchcase

from simgen.rule_coder.parser.mentions import ParsedRequest
from simgen.rule_coder.parser.tokenize import NO_WALL_THING, NUMBER, UNIT
from simgen.rule_coder.vocabulary import NEUTRAL

_SIDE = rf"\b(?:\d{{1,9}}(?:\.\d{{1,9}})?|{NUMBER})"
_END = r"(?= ?(?:[,.;]|and\b|but\b|plus\b|$))"
_WHICH = (
    r"(?:far|near|back|rear|front|side|end|long|longest|short|opposite|other|same|outer|left|right"
    r"|north|south|east|west)"
)
_IS = r"(?:is|are|stands?|sits?|lies?)"
_MUST = r"(?:should|must|shall|will|can|may|ought to|needs? to|ha(?:s|ve) to)"
_BUILDING = r"(?:house|home|building|bungalow|cottage|villa)"
_DOOR = r"(?:an? |its own |one )?(?:\w+ )?door(?:way)?s?"

_PUNCTUATION = (
    ("['\u2019]", ""),
    ("\u00d7", "x"),
    (r"[!?]|\n\s*\n|\n(?=[^\n]*:)", " . "),
    (r"(?<=[:,.;])\s*\n\s*[-*\u2022]?", " "),
    (r"\n\s*[-*\u2022](?=\s)", ", "),
    (r"\s+", " "),
    (r"\bw/o\b", "without"),
    (r"\bw/", "with "),
    (r"&|\+|\b(?:as well as|along with|together with|in addition to)\b", " and "),
    (r"(?<=\d)\u2013(?=\d)", "-"),
    (r"\u2014|\u2013| --? ", ", "),
    (r"\(((?:about |approx\.? )?[\d.]+[^(),]{0,14}(?:m|2|\u00b2|ft|metres|meters)|x? ?\d+|each)\)", r" \1 "),
    (r"\(((?:one|two|three|each|both|all|no|not|with|at|in|on)\b[^()]*\b(?:each|them|with)\b[^()]*)\)", r", \1,"),
    (r"\(([^()]*)\)", r" with \1 ;"),
    (r"\b(\d+) ?x (?=[a-z]{3})", r"\1 "),
    (r"(?<=[a-z]{3}) x ?(\d+)" + _END, r" \1"),
    (r"\b(approx|sq)\.", r"\1"),
    (r" +", " "),
)
_DENIALS = (
    (rf"\b{_MUST}(?: not|nt) be(?: an?| any)?\b|\b(?:isnt|arent|is not|are not) (?:an?|any)\b", "no"),
    (
        rf"\b(?:(?:{_MUST}|do|does|did) ?(?:not|nt)|never|cant|wont) "
        r"(?:have|contain|want|include|add|put|place|need|use|get)(?: in)?(?: an?| any| the)?\b",
        "without",
    ),
    (r"\bnone of (?:the )?(\w+(?: rooms)?) (?:\w+ )?(?:has|have|contains?|gets?)\b", r"the \1 without"),
    (r"\b(?:no|neither) (\w+(?: room)?) (?:should |may )?(?:has|have|contains?|gets)\b", r"the \1 without"),
    (
        r"\b(?:otherwise (?:empty|bare|unfurnished)|(?:empty|bare) (?:apart from|except(?: for)?|but for))",
        "nothing_else",
    ),
    (r"\b(?:nothing (?:else|more)|no other (?:furniture|objects|things))\b", "nothing_else"),
    (r"\bnothing (?:in it )?(?:but|except(?: for)?|apart from|other than)\b", "nothing_else"),
    (r"\b(?:with )?(?:no|without(?: any)?) furniture\b", "nothing_else"),
    (
        r"\b(?:leav(?:e|ing) out|omit(?:ting)?|exclud(?:e|ing)|avoid(?:ing)?|minus|free (?:of|from)|devoid of)\b",
        "without",
    ),
    (r"\b(?:instead of|rather than|in place of|no need for|lacks?|except(?: for)?)\b", "without"),
    (r"\b(?:skip|forget|drop|lose) the\b", "without"),
    (r"\b(?:leave|keep) (?:the |any |all )?(\w+(?: \w+)?) out\b", r"without \1"),
    (r"\bnot (?:a single|even one|one)\b|\bneither(?: an?)?\b|\bzero\b|\bno sign of(?: an?| any)?\b", "no"),
    (r"\bnone of the(?: usual)?\b", "no"),
    (r"\bwithout (?:the|any|a single)\b", "without"),
    (r"\b(tree|car|plant|window)less\b|\b(\w+)-free\b", r"no \1\2,"),
    (r"\b(no \w+(?: \w+){0,3}?) (?:at all|anywhere|whatsoever)\b", r"; \1"),
    (r"\bat all\b(?! (?:the|of|four))", ""),
    (r", (?:and|but) there (?:is|are) no\b", "; no"),
    (r"\bnot (?=\w+s\b)(?!less)", "no "),
)
_SIZES = (
    (r"\bsqm\b", "m2"),
    (r"\bsqft\b", "ft2"),
    (rf"\b({UNIT}) squared\b", r"\g<1>2"),
    (
        rf"({_SIDE}[ -]?(?:{UNIT})?)[ -](?:long|wide|deep|across|in (?:length|width)),? (?:and |by |x )?"
        rf"({_SIDE}[ -]?(?:{UNIT})?)[ -](?:long|wide|deep|across|in (?:length|width|depth))\b",
        r"\1 by \2",
    ),
    (
        rf"({_SIDE})[ -]?({UNIT}) (?:(?:on|to|along|per) (?:each|a|every) side|per side|a side|each way)\b",
        r"\1 by \1 \2",
    ),
    (rf"(?<!\ba )\b({NUMBER})[ -]({UNIT})[ -]square\b", r"\1 by \1 \2"),
    (rf"\ba ({_SIDE})[ -]?({UNIT})[ -]square (?!with|of)(?=[a-z])", r"a \1 by \1 \2 "),
    (rf"({UNIT}) in (?:length|width|diameter)\b|({UNIT}) across\b", r"\1\2 long"),
    (r"\b(?:in the )?(?:shaped? (?:like|as|of)|form of) (?:an?|the letter) ([lu])\b", r"\1-shaped"),
    (r"\b(?:laid out |built )?(?:in|as|forms?|forming) an? ([lu])(?:[ -]shape)?\b(?!-)", r"\1-shaped"),
    (r"\bhorseshoe[ -]shaped\b", "u-shaped"),
    (r"\b(?:single|one)[ -](?:storey|story|floor|level)\b", ""),
)
_TIMES = (
    (rf"\b({NUMBER})(?: oclock)? (?:in the morning)\b", r"\1 am"),
    (rf"\b({NUMBER})(?: oclock)? (?:in the (?:afternoon|evening))\b", r"\1 pm"),
    (
        r"\b(?:slight(?:ly)?|light(?:ly)?|thin|faint|gentle|little|(?:bit|touch|hint) of) (?:morning )?fog(?:gy)?\b",
        "mist",
    ),
    (r"\b(?:thick|dense|heavy|very) (?:morning )?(?:mist|haze|fog)(?:g?y)?\b", "fog"),
    (r"\b(?:morning|evening) (?=(?:mist|fog)\b)", r"\g<0>, "),
    (r"\blate (?:in the )?evening\b", "dusk"),
    (r"\bdark (?=wood|oak|green|blue|grey|brown|red)", ""),
    (r"\bmiddle of the (night|day)\b", r"\1time"),
)
_SENTENCES = (
    # With no verb after it, "can" is a noun.
    (rf"\b{_MUST}\b(?!{_END}| (?:in|on|of|at|by|next|near|beside|against|under)\b)(?: also)?(?: be\b)?", ""),
    (rf",? (?:which|that) {_IS}\b", ""),
    (r"\b(?:in which|whose|in it there (?:is|are))\b", "with"),
    (r"\b(?:furnished|equipped|fitted|filled|stocked|complete|dotted|comes?) with\b|\bhome to\b", "with"),
    (r"\b(?:consist(?:s|ing)? of|compris(?:es?|ing)(?: of)?|made up of|(?:divided|split) into)\b", "with"),
    (
        r"(?<!\bi )(?<!\bwe )\b(?:gets?|needs|houses(?= (?:an?|\d|two|three|four))|stores(?= "
        r"(?:an?|\d|two|three|four)))\b",
        "has",
    ),
    (r"\bgive (each|every|both|the) (\w+(?: room)?)\b", r"\1 \2 has"),
    (r"\bshelving\b(?! unit)", "shelves"),
    (r"\b(?:an? )?(?:stack|pile|group|cluster|clump|set|bunch|bank|stand|collection) of (?!baskets)", ""),
    (r"\b(?:at|in|to) the (?:back|rear)\b(?! of| room| garden| yard| wall| office| corner| bedroom)", ""),
    (r"\b(?:i|we) (?:have|want to have|would like to have)\b", ""),
    (r"\b(?:its own|their own|an? private) (?:private )?bathrooms?\b", "an ensuite"),
    (r"\b(?:its|their) own\b", "a"),
    (
        r"\b(?:empty|bare|unfurnished) (\w+(?: room)?),? (?:apart from|except(?: for)?|but for|with (?:just|only))\b",
        r"empty \1 with",
    ),
    (r"\bboth(?! sides| ends)\b|\bevery single\b", "each"),
    (rf"\b(?:every|each) one\b|\ball(?: {NUMBER})? of them\b", "each"),
    (r"\bapiece\b|\bin each(?: of them)?" + _END, "each"),
    (r"\bthey(?: all| each)? (?=have|contain|hold)", "each "),
    (
        rf"\b(?:that |which )?(each )?(?:seats|seating(?: for)?|seat|set for|laid for) ({NUMBER})"
        rf"(?: people| guests)?(?= each|{_END})",
        r"\1with \2 chairs",
    ),
    (rf"\b(tables?) for ({NUMBER})(?: people)?\b", r"\1 each with \2 chairs"),
    (rf"\bfor {NUMBER}(?: people| persons| guests| staff)?(?= with|:|{_END})", ""),
    (rf"\b(tables?) of (?={NUMBER} (?:chairs|seats|stools))", r"\1 with "),
    (r"\bbed and breakfast\b", "house"),
    (
        r"\b(?:(?:topped|loaded|stacked|piled) (?:with|by)|carr(?:y|ies|ying)|support(?:s|ing)) ("
        r"(?:an?|\w+) \w+(?: \w+)?)" + _END,
        r"with \1 on top",
    ),
)
_PLACES = (
    (
        r"\b(?:in|at) (?:its|their|the very|the exact) (?:middle|centre|center|heart)\b|\bat the heart\b",
        "in the middle",
    ),
    (r"\b(?:centrally|cent(?:re|ere)d|dead cent(?:re|er)|in (?:centre|center|middle))\b", "in the middle"),
    (
        rf"\b(?:in|into) (?:the |a |one |its |two |another )?(?:{_WHICH} |different |separate )?corner(s?)\b",
        r"in the corner\1",
    ),
    (
        r"\ban? ((?:\w+ ){0,1}\w+) in (?:each of )?(two|three|2|3) (?:of the |of its )?corners\b",
        r"\2 \1s in the corners",
    ),
    (r"\b(?:in|at) (?:each|every|all|the four|all four)(?: of)?(?: the| its)?(?: four)? corners?\b", "in each corner"),
    (
        rf"\b(?:up )?(?:against|along|by|on|lin(?:e|es|ing)|a?round|next to|beside|near|at|to) "
        rf"(?:the |a |one |its |two )?(?:{_WHICH} )?(?:walls?|edges?|perimeter|boundary|border)\b" + NO_WALL_THING,
        "against the wall",
    ),
    (r"\b(?:by|under|beneath|at|near|next to) (?:the|a) windows?\b", r"against the wall \g<0>"),
    (r"^(?P<before>(?:(?!fence).)*)\b(?:along|against) the fence\b", r"\g<before>against the wall"),
    (r"\b(?:the )?walls (?:are )?lined (?:with|by)\b", ", against the wall"),
    (r"\b(middle|centre|center|corners?|wall) of the (?:floor|space|site|area|plot|ground|lot)\b", r"\1"),
    (r"\b(?:lined up|in line|aligned)(?= (?:against|along)\b)", ""),
    (r"\b(?:in a row|in a line)(?= against\b)|(?<=wall )in a (?:row|line)\b", ""),
    (
        rf"\b(?:lined up )?in (?:{NUMBER} |a )?(?:(?:neat|tidy|straight|long|parallel|single|orderly|even) )*"
        r"(?:rows?|lines?|grid|aisles)\b",
        "in rows",
    ),
    (r"\blined up\b|\bforming (?:a row|rows|aisles)\b", "in rows"),
    (rf"\bin {NUMBER} rows of {NUMBER}" + _END, "in rows"),
    (
        rf"\b(?:outside|in front of|behind|around|beside) the {_BUILDING}\b|\b(?:out (?:in )?(?:the )?"
        r"back)\b(?! garden| yard)",
        "outside",
    ),
    (rf"(\b{_BUILDING}\b.*)\bout (?:in )?(?:the )?front\b(?! garden| yard)", r"\1outside"),
    (r"\boutside,? (?=(?:in|on) the\b)", ""),
    (r"(?<!\bthe )\b(?:outside|outdoors)\b(?! area| space)", "in the outside"),
    (r"\b(?:in a (?:circle|ring|semicircle) )(?=a?round)", ""),
    (
        r"\b(?:encircl(?:e|es|ing)|circl(?:e|es|ing)|ringing|(?:pulled|drawn) up (?:to|at)|tucked "
        r"(?:under|into|in at))\b(?! the corner)",
        "around",
    ),
    (r"\b(?:ringed|encircled|circled|surrounded|lined|bordered) (?:by|with)\b", "surrounded by"),
    (r"\bflank(?:s|ing)?\b|\b(?:to|on|at) the (?:left|right|side|foot|end|head)(?: side)? of\b|\bright by\b", "beside"),
    (r"\b(?:to|on|at) its (?:left|right|side|foot|end)\b|\b(?:alongside|adjacent)" + _END, "beside it"),
    (r"\b(?:at|on) (?:each|either|both) ends?(?: of)?\b", "on either side of"),
    (
        r"\b(?:(?:turned|point(?:s|ing|ed)?|look(?:s|ing)?|angled|facing|faces?) "
        r"(?:to|towards?|at|onto)|overlook(?:s|ing)?)\b",
        "facing",
    ),
    (r"\bface[ -]to[ -]face\b", "facing each other"),
    (r"\bside-by-side\b|\b(?:pushed|close) together\b|\bend to end\b", "side by side"),
    (r"\bin front" + _END, "in front of it"),
    (r"\b(?:not far from|close by|near to)\b", "near"),
    (r"\bagainst (?!(?:the|a) wall)", "beside "),
)
_DOORS = (
    (
        rf"(?:\bwith )?\b{_DOOR} (?:between|(?:that )?(?:connect|join|link)(?:s|ing)?) the (\w+(?: room)?) "
        r"(?:and|to|with)\b",
        r"; the \1 opens into",
    ),
    (
        rf"(?:\bwith )?\b{_DOOR} (?:leads? |leading |goes |opens )?from the (\w+(?: room)?) (?:\w+ )?(?:in|on)?to\b",
        r"; the \1 opens into",
    ),
    (
        rf"\b(?:has|have|with|and) {_DOOR}(?: that| which)?(?: lead\w*| open\w*)?"
        r"(?: straight| directly| through)? (?:in|on)?to\b",
        "opens into",
    ),
    (
        r"\b(\w+) (?:and|,) (?:the |an? )?(\w+(?: room)?),? (?:are |that are )?(?:(?:connected|joined|linked)"
        rf"(?: by {_DOOR}|{_END})|(?:share|sharing) a door|with a door between them)",
        r"\1 opens into a \2",
    ),
    (
        r"\b(?:open|lead|connect|link|join)(?:s|ing|ed)?(?: directly| straight| through| out)? "
        r"(?:on ?to|into|to|off)\b",
        "opens into",
    ),
    (
        r"\b(?:reached|entered|accessed|accessible|reachable)(?: only| directly)? "
        r"(?:from|through|via)\b|\battached to\b|\badjoins\b",
        "opens into",
    ),
    (rf"(?<=opens into )(the \w+(?: \w+)?) (?:by|through|via) {_DOOR}", r"\1"),
    (rf",? (?:with|and) {_DOOR} (?:in )?(?:between|connecting|joining)(?: them| the two)?{_END}", " opens into it"),
    (rf"\b{_DOOR} (?:that )?(?=opens into)", ""),
    (rf"\b{_DOOR} (?:connects|joins|links) (it|this) (?:to|with)\b", "opens into"),
    (r"\bnext door to\b", "opens into"),
    (r"\bnext door\b", "opens into it"),
    (r"\bthe main floor\b", "the hall"),
    (r"\b(?:linking|connecting|joining) (?=them)", "opens into "),
    (r"\b(?:connected|joined|linked) by (?=an? (?:\w+ )?(?:hall|corridor))", "all opens into "),
)
_RULES = [
    (re.compile(pattern), plain)
    for pattern, plain in (*_PUNCTUATION, *_DENIALS, *_SIZES, *_TIMES, *_SENTENCES, *_DOORS, *_PLACES)
]


_GRAMMAR = (
    "a an the and but in on at to into onto by with from as it them this their x has have should must shall will can "
    "may ought need needs want stand stands sit sits lie lies"
)
_NEGATIONS = "no not *nt never none neither single free"
_OF_THE_GROUND = "floor space site plot ground lot"
_MEANT_BY = {
    "": "all single one storey story floor level set bunch collection lined line aligned row outside circle ring",
    "and": "well along together addition",
    "no": f"{_NEGATIONS} even one zero sign usual *less all whatsoever",
    "without": f"{_NEGATIONS} w o contain* include add put use get* leav* keep omit* exclud* avoid* minus devoid "
    "instead rather than lack* except skip forget drop lose",
    "nothing": "no without otherwise empty bare unfurnished apart except more other than furniture objects things",
    "empty": "bare unfurnished apart except",
    "2": "sqm sqft squared",
    "by": "long wide deep across length width depth side each every per way along square",
    "long": "length width diameter across",
    "shaped": "shape form* letter laid built horseshoe",
    "am": "morning oclock",
    "pm": "afternoon evening oclock",
    "mist": "slight* light* thin faint gentle little bit touch hint fog*",
    "fog": "thick dense heavy mist* haz* foggy",
    "dusk": "evening",
    "nighttime": "middle night",
    "daytime": "middle",
    "with": "w whose equipped fitted filled stocked complete dotted come* home consist* compris* made divided split",
    "chairs": "seat* set laid people guests",
    "has": "get* houses stores give",
    "shelves": "shelving",
    "ensuite": "private bathroom*",
    "each": "both every single one all apiece they four corners",
    "top": "topped loaded stacked piled carr* support*",
    "middle": f"exact cent* heart dead {_OF_THE_GROUND}",
    "centre": _OF_THE_GROUND,
    "center": _OF_THE_GROUND,
    "corner": f"one another different {_OF_THE_GROUND}",
    "corners": f"two different each {_OF_THE_GROUND}",
    "wall": f"one along lin* round around next beside near walls edge* perimeter boundary border {_OF_THE_GROUND}",
    "rows": "row line* grid aisles neat tidy straight long parallel orderly even forming",
    "outside": "house home building bungalow cottage villa around beside outdoors",
    "around": "encircl* circl* ringing pulled drawn tucked under",
    "surrounded": "ringed encircled circled lined bordered",
    "beside": "flank* side alongside adjacent against",
    "either": "each both",
    "facing": "turned point* look* angled face* toward* overlook*",
    "side": "pushed close together",
    "near": "not far close",
    "opens": "door* one between two connect* join* link* lead* goes open* straight through via off share sharing "
    "reach* entered access* adjoins next",
    "the": "door*",
    "hall": "main floor",
}
"""For a word of a rewrite's result, patterns of the words whose meaning it carries. "" is an empty result."""


def plainly(request: str, reading: ParsedRequest) -> str:
    """The request in the forms that the reader knows. What is lost on the way goes to the reading's ignored words."""
    text = request.lower().strip()
    for pattern, plain in _RULES:
        for found in pattern.finditer(text):
            reading.ignore(*_lost_words(found[0], found.expand(plain)), about=_quoted(found))
        text = re.sub("  +", " ", pattern.sub(plain, text))
    return text


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W\d_]+|\d+", text)


def _lost_words(original: str, result: str) -> list[str]:
    """A word is lost unless the result has it or is known to mean it, so a new rewrite cannot hide one."""
    kept = _words(result)
    meant = [pattern for word in kept or [""] for pattern in _MEANT_BY.get(word, "").split()]
    harmless = {*kept, *(word.removesuffix("s") for word in kept), *_GRAMMAR.split(), *NEUTRAL}
    dropped = [word for word in _words(original) if word not in harmless]
    return [word for word in dropped if not any(fnmatchcase(word, pattern) for pattern in meant)]


def _quoted(found: re.Match[str]) -> str:
    """The matched words, and the next one if they lead up to it, as "a stack of" does."""
    is_unfinished = found[0].endswith((" ", " of"))
    following = found.string[found.end() :].split()[:1] if is_unfinished else []
    if following and following[0] in ("a", "an", "the"):
        following = found.string[found.end() :].split()[:2]
    return " ".join([*found[0].split(), *following]).strip(" ,.;")
