"""The word tables, loaded from and documented in `assets/words/vocabulary.yaml`, and groups of categories."""

from simgen.core.files import library
from simgen.core.files.readers import read_yaml
from simgen.scene.assets.catalogue import SUBCATEGORIES, Catalogue

WORDS_FOLDER = library.BUILT_IN / "assets" / "words"
_DATA = read_yaml(WORDS_FOLDER / "vocabulary.yaml", dict[str, dict[str, str | dict[str, str]]])


def _rows(name: str) -> dict[str, list[str]]:
    table = _DATA["tables"][name]
    assert isinstance(table, dict)
    return {key: words.split() for key, words in table.items()}


def _table(name: str) -> dict[str, str]:
    """The meaning of each word in a table."""
    return {word: meaning for meaning, words in _rows(name).items() for word in words}


def _list(name: str) -> frozenset[str]:
    return frozenset(str(_DATA["lists"][name]).split())


# Nouns.
SETTINGS = _table("settings")
PLACES = _table("places")
PARAMETERS = _table("parameters")
VENUES = _table("venues")
MORE_ROOMS = VENUES | _table("rooms") | {name: name for name in sorted(_list("purpose_rooms"))}
MORE_OBJECTS = _table("objects")
STAND_INS = _table("stand_ins")
BOXES = {word: tuple(map(float, size.split())) for word, size in _table("boxes").items()}
LOCAL_NAMES = {
    kind: dict(pair.split("=") for pair in pairs)
    for kinds, pairs in _rows("local_names").items()
    for kind in kinds.split()
}
TYPICAL_CONTENTS = {
    place: tuple(contents) for places, contents in _rows("typical_contents").items() for place in places.split()
}
NOT_THINGS = _list("not_things")
NOT_ROOMS = _list("not_rooms")
NOT_NOUNS = _list("not_nouns")
GENERAL_PLACES = _list("general_places")
INDOOR_PLACES = _list("indoor_places")
PREMISES = _list("premises")
STUDIO_TRADES = _list("studio_trades")

# Adjectives.
GROUNDS = _table("grounds")
SHAPES = _table("shapes")
COLOURS = _table("colours")
SCALES = {word: float(factor) for word, factor in _table("scales").items()}
FILLS = {word: float(level) for word, level in _table("fills").items()}
STYLES = {word: tuple(argument.split()) for word, argument in _table("styles").items()}
ADJECTIVES = frozenset((*FILLS, *SCALES, *SHAPES, *GROUNDS))
PARAMETER_ONLY = _list("parameter_only")
VAGUE_TIMES = _list("vague_times")
SELECTORS = _list("selectors")

# Function words.
INDEFINITE = ("a", "an")
ARTICLES = (*INDEFINITE, "the")
EACH = frozenset(("each", "every", "all"))
PRONOUNS = ("it", "them", "each_other")
RELATIONS = _table("relations")
CONNECTIVES = _table("connectives")
JOINS = RELATIONS | CONNECTIVES
POSITIONS = _table("positions")
NEUTRAL = _list("neutral")
HANGING_VERBS = _list("hanging_verbs")
GATHERING_VERBS = _list("gathering_verbs")
NEVER_BUILT = _list("never_built")
STOP_WORDS = NEUTRAL | _list("verbs") | HANGING_VERBS | GATHERING_VERBS | NEVER_BUILT
EDIT_FILLERS = _list("edit_fillers")
EDIT_QUANTIFIERS = _list("edit_quantifiers")
EDIT_EXCEPTIONS = _list("edit_exceptions")

# Groups of settings, places and asset categories.
HOMES = ("flat", "studio", "house")
DISTRICTS = ("downtown", "residential", "industrial")
TOWNS = ("city", *DISTRICTS)
MAIN_ROOMS = {"warehouse": "warehouse_floor", "supermarket": "shop_floor", "shop": "shop_floor", "factory": "workshop"}
WAYS = ("path", "road", "pavement")
AREAS = ("plaza", "playground", "clearing", "loading")
TREES = SUBCATEGORIES["tree"]
OUTDOOR_OBJECTS = _list("outdoor_objects") | set(TREES)
BUILDINGS = ("cottage", "townhouse", "shop_building", "apartment_block", "tower")
SEATS = ("chair", "office_chair", "stool", "bar_stool")
TABLES = ("dining_table", "table", "round_table", "conference_table", "kitchen_island", "desk", "cubicle")


def is_small(category: str, catalogue: Catalogue) -> bool:
    """Whether a category is an asset that belongs on a table more than on the floor."""
    design = catalogue.designs.get(category)
    if design is None:
        return False
    depth, width, height = design.size()
    return depth * width < 0.18 and height < 0.46 and not (design.mount or design.against)


def is_mounted(category: str, catalogue: Catalogue) -> bool:
    """Whether a category is an asset that hangs on a wall."""
    return category in catalogue.designs and catalogue.designs[category].mount is not None


def is_outdoor(category: str, catalogue: Catalogue) -> bool:
    """Whether an asset belongs out of doors. A car does not, since it may be in a garage."""
    design = catalogue.designs[category]
    return category in OUTDOOR_OBJECTS or design.size()[2] > 2.5 or (design.vehicle and category != "car")
