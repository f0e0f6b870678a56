"""The words that the offline coder knows, beside the names in the catalogue and in `rooms.yaml`."""

from typing import TypeVar

from simgen.rule_coder.parser.mentions import Role
from simgen.scene.assets.catalogue import SUBCATEGORIES

_T = TypeVar("_T")


def _meaning(meanings: dict[_T, str]) -> dict[str, _T]:
    return {word: meaning for meaning, words in meanings.items() for word in words.split()}


SETTINGS = _meaning(
    {
        "flat": "flat apartment condo penthouse maisonette",
        "building": "premises company_premises business_premises",
        "studio": "studio studio_flat studio_apartment bedsit",
        "house": "house home bungalow cottage villa farmhouse mansion chalet dwelling family_house family_home",
        "office": "office_floor office_building office_block office_space office_suite workplace headquarters",
        "warehouse": "warehouse depot storehouse distribution_centre distribution_center fulfilment_centre "
        "fulfillment_center logistics_centre logistics_center storage_facility storage_building storage_hall",
        "supermarket": "supermarket grocery grocery_store grocery_shop store shop convenience_store hypermarket "
        "corner_shop corner_store grocer grocers greengrocer minimarket mini_market minimart mini_mart",
        "shop": "boutique off_licence bookshop book_shop bookstore book_store pharmacy chemist bakery showroom "
        "newsagent clothes_shop clothing_shop clothes_store clothing_store",
        "factory": "factory factory_floor factory_hall machine_shop",
        "city": "city town street city_block",
        "downtown": "downtown city_centre city_center town_centre business_district high_street",
        "residential": "residential suburb suburban suburbia neighbourhood neighborhood housing_estate village",
        "industrial": "industrial industrial_estate industrial_park",
        "park": "park parkland garden village_green city_park town_park",
        "forest": "forest wood woods woodland grove jungle campsite campground camp camping_site",
        "maze": "maze labyrinth",
        "obstacle_field": "obstacle_field obstacle_course",
        "yard": "yard courtyard backyard field arena ground square outdoor outdoors lot car_park parking_lot "
        "building_site construction_site meadow farmyard scrapyard junkyard dockyard shipyard schoolyard quay dock "
        "port harbour site plot paddock orchard forecourt town_square market_square city_square village_square "
        "lorry_park truck_park coach_park marketplace piazza patio terrace picnic_area back_yard front_yard "
        "loading_yard storage_yard",
    }
)
MAIN_ROOMS = {"warehouse": "warehouse_floor", "supermarket": "shop_floor", "shop": "shop_floor", "factory": "workshop"}
WAYS = ("path", "road", "pavement")
HOMES = ("flat", "studio", "house")
DISTRICTS = ("downtown", "residential", "industrial")
GARDENS = (
    "garden",
    "yard",
    "backyard",
    "back_yard",
    "lawn",
    "outside",
    "outdoors",
    "patio",
    "terrace",
    "driveway",
    "drive",
    "courtyard",
)

PLACES = _meaning(
    {
        "path": "path footpath trail track walkway pathway",
        "road": "road street kerb curb roadside",
        "pavement": "pavement sidewalk",
        "plaza": "plaza square",
        "playground": "playground play_area",
        "clearing": "clearing glade",
        "loading": "loading_area loading_bay loading_dock loading_floor",
        "outside": " ".join((*GARDENS, "grass")),
    }
)
KNOBS = _meaning(
    {"traffic": "traffic", "aisle": "aisle", "corridor": "corridor passage", "loops": "loop", "traps": "trap"}
)
VENUES = _meaning(
    {
        "cafe": "cafe café coffee_shop cafeteria tea_room",
        "restaurant": "restaurant diner bistro pub pizzeria tavern",
        "classroom": "classroom schoolroom",
        "library": "library",
        "gallery": "gallery museum",
        "gym": "gym",
        "lab": "lab laboratory",
        "dormitory": "dormitory dorm dorm_room",
        "ward": "ward hospital_ward",
        "cell": "cell",
        "assembly_hall": "assembly_hall lecture_hall lecture_theatre auditorium village_hall",
        "dining_hall": "dining_hall mess_hall",
        "waiting_room": "waiting_room waiting_area",
    }
)
"""Rooms with no usual furniture, whose names stand for their whole building too."""
MORE_ROOMS = VENUES | _meaning(
    {
        "bedroom": "master_bedroom main_bedroom guest_room guest_bedroom double_bedroom single_bedroom "
        "spare_room spare_bedroom hotel_room twin_room",
        "bathroom": "en_suite ensuite en_suite_bathroom ensuite_bathroom shower_room",
        "restroom": "toilet_room rest_room powder_room",
        "living_room": "living_area front_room den",
        "dining_room": "dining_area",
        "hall": "entrance_hall entryway landing",
        "laundry": "laundrette launderette laundromat",
        "storeroom": "back_room stock_room storage_area supply_room cellar basement attic",
        "workshop": "repair_shop wood_shop woodshop",
        "garage": "car_repair_shop auto_shop",
        "open_office": "newsroom open_plan_area open_plan_space open_plan_room open_plan_floor",
        "shop_floor": "sales_floor",
        "server_room": "data_centre data_center",
        "childs_room": "childrens_room kids_bedroom childs_bedroom childrens_bedroom",
        "office": "private_office",
    }
)
_PURPOSES = (
    "changing computer consulting control craft dressing exam examination fitting games interview locker mail music "
    "plant print reading seminar sewing training treatment"
)
MORE_ROOMS |= {f"{purpose}_room": f"{purpose}_room" for purpose in _PURPOSES.split()}
MORE_OBJECTS = _meaning(
    {
        "cottage": "house home",
        "shop_building": "shop store",
        "factory": "warehouse",
        "campfire": "fire camp_fire",
        "storage_shelf": "shelving_unit shelf_unit",
        "clothes_rack": "rail",
        "laundry_basket": "basket",
        "tree": "fruit_tree apple_tree",
        "litter_bin": "rubbish_bin trash_bin",
        "checkout": "register",
        "floor_lamp": "reading_lamp",
    }
)
BOXES = {
    name: size
    for size, names in {
        (1.8, 0.8, 1.3): "treadmill cross_trainer motorbike motorcycle",
        (1.1, 0.55, 1.1): "exercise_bike wheelbarrow wheelchair pram generator cement_mixer",
        (2.0, 0.55, 0.5): "rowing_machine sun_lounger",
        (1.3, 2.3, 0.8): "pool_table billiard_table snooker_table table_tennis_table ping_pong_table",
        (0.5, 1.1, 1.1): "aquarium fish_tank barbecue grill",
        (1.0, 0.8, 0.9): "bird_bath kennel dog_kennel dog_house doghouse",
        (2.4, 2.4, 0.6): "trampoline sandpit sandbox hot_tub paddling_pool",
        (2.5, 2.0, 2.2): "greenhouse climbing_frame",
        (3.8, 2.0, 2.5): "tractor excavator digger caravan",
    }.items()
    for name in names.split()
}
"""The depth, width and height of the box that stands in for some everyday things that the catalogue lacks."""
GROUNDS = _meaning(
    {
        "grass": "grass grassy lawn field meadow garden backyard back_yard orchard paddock picnic_area village_green",
        "paving": "paved paving square plaza piazza courtyard patio terrace town_square market_square city_square "
        "village_square marketplace",
        "asphalt": "asphalt tarmac lorry_park truck_park coach_park car_park parking_lot",
        "gravel": "gravel gravelled",
        "concrete": "concrete",
        "soil": "soil dirt muddy mud earth",
        "stone": "cobbled cobblestone cobbles",
    }
)

# What an everyday word means in a kind of room or a setting, where the catalogue would take it for something else.
_STREET = {"lamp": "street_lamp", "bin": "litter_bin", "trash_can": "litter_bin", "table": "picnic_table"}
_SHOP = {"shelf": "shop_shelf", "fridge": "display_fridge", "freezer": "chest_freezer", "rack": "clothes_rack"}
_SHOP |= {"shelving_unit": "shop_shelf", "refrigerator": "display_fridge", "basket": "basket_stack"}
_STORE = {"shelf": "pallet_rack", "rack": "pallet_rack", "box": "cardboard_box"}
LOCAL_NAMES = {
    **{kind: {"sink": "kitchen_sink"} for kind in ("kitchen", "break_room", "laundry")},
    **{
        kind: {"shelf": "storage_shelf", "rack": "storage_shelf"}
        for kind in ("storeroom", "garage", "workshop", "factory")
    },
    **dict.fromkeys(("park", "city", *DISTRICTS), _STREET),
    **dict.fromkeys(("supermarket", "shop", "shop_floor"), _SHOP),
    **{kind: {"screen": "monitor"} for kind in ("office", "open_office", "study", "computer_room")},
    **{kind: {"fire": "fireplace", "screen": "tv"} for kind in ("living_room", "meeting_room")},
    "yard": {"lamp": "street_lamp"},
    "server_room": {"rack": "server_rack", "cabinet": "server_rack"},
    "reception": {"desk": "reception_desk"},
    **dict.fromkeys(("warehouse", "warehouse_floor"), _STORE),
}
_NOT_THINGS = (
    "window door doorway entrance exit wall floor ceiling roof storey story level stair staircase balcony terrace "
    "porch patio conservatory basement cellar attic loft space corner side way gap view look feel atmosphere vibe "
    "theme layout design finish touch light lighting rug carpet curtain more other one thing item rest lot bit day "
    "hour minute metre meter people person guest family couple robot agent sky sun moon breeze surface end middle row "
    "line circle ring shape set pair half few little left"
)
NOT_THINGS = frozenset(_NOT_THINGS.split())
"""Unknown nouns for which a box would be no stand-in."""
_NOT_ROOMS = "one other wall corner side end middle window door back front nook first second third last same whole main"
NOT_ROOMS = frozenset(_NOT_ROOMS.split())
TREES = SUBCATEGORIES["tree"]
BUILDINGS = ("cottage", "townhouse", "shop_building", "apartment_block", "tower")
SEATS = ("chair", "office_chair", "stool", "bar_stool")
TABLES = ("dining_table", "table", "round_table", "conference_table", "kitchen_island", "desk", "cubicle")

RELATIONS = _meaning(
    {
        "on": "on upon atop on_top_of on_top",
        "beside": "beside next_to alongside adjacent_to either_side",
        "near": "near by close_to nearby",
        "facing": "facing faces face opposite in_front_of across_from looking_at",
        "around": "around round surrounding surround surrounds at",
        "surrounded": "surrounded_by flanked_by",
        "above": "above over",
        "along": "along lining",
        "opens": "opening_onto opening_into opening_to opening_on_to opens_onto opens_into opens_to open_to "
        "leading_to leading_into leads_to leads_into connected_to connects_to joined_to adjoining off",
        # These are not understood, but the noun after one is still no part of a list.
        "unknown": "under beneath below behind between left_of right_of away_from far_from outside_of",
    }
)
BREAKS = _meaning(
    {
        "with": "with has have having containing contain contains holding hold holds featuring "
        "features including includes",
        "without": "without lacking",
        "in": "in inside within",
        "and": "and plus but where while whereas",
        "or": "or nor",
        ",": ",",
        ".": ". ;",
    }
)
POSITIONS = _meaning(
    {
        "wall": "against_a_wall",
        "corner": "in_a_corner in_each_corner",
        "middle": "in_the_middle",
        "rows": "in_rows rows_of",
        "floor": "on_the_floor",
    }
)
SCALES = _meaning(
    {0.8: "tiny", 0.9: "small little compact", 1.4: "large big spacious roomy", 2.0: "huge vast enormous"}
)
FILLS = _meaning(
    {
        0.0: "empty bare unfurnished deserted nothing_else",
        0.15: "sparse sparsely uncluttered tidy minimal minimalist quiet light little narrow tight easy",
        0.9: "cluttered messy crowded dense densely busy packed heavy thick overgrown wide broad hard difficult",
    }
)
KNOB_ONLY = ("light", "little", "narrow", "tight", "heavy", "wide", "broad")
"""These say how much of a thing such as traffic or an aisle, and nothing of a place."""
SHAPES = {"l_shaped": "L", "u_shaped": "U", "rectangular": "rectangle"}
STYLES = _meaning(
    {
        ("time", "dawn"): "dawn sunrise daybreak first_light sunup",
        ("time", "morning"): "morning",
        ("time", "noon"): "noon midday mid_day lunchtime daytime daylight sunny",
        ("time", "afternoon"): "afternoon",
        ("time", "evening"): "evening",
        ("time", "dusk"): "dusk sunset twilight sundown nightfall golden_hour",
        ("time", "night"): "night nighttime night_time midnight dark after_dark moonlit moonlight nocturnal overnight",
        ("fog", "thick"): "fog foggy fogbound thick_fog dense_fog heavy_fog",
        ("fog", "light"): "mist misty haze hazy light_fog light_mist thin_fog",
        ("fog", "none"): "clear no_fog without_fog no_mist clear_weather clear_sky",
        ("palette", "nordic"): "scandinavian scandi",
        ("palette", "warm"): "cosy cozy rustic",
        ("palette", "classic"): "traditional",
        ("palette", "coastal"): "seaside",
        ("palette", "urban"): "modern",
        ("palette", "autumn"): "autumnal fall",
    }
)
_NEUTRAL = (
    "of that which is are there its i me please world scene environment exactly only just also open for very really "
    "quite furnished fully any about roughly approximately parked scattered day style palette colours colors area "
    "district zone public plan measuring size total own id would like anywhere early late could you we us my our be "
    "been being theres im ill lets somewhere up neatly then too finally now simple ordinary typical basic nice pls "
    "thanks does thats time weather approx overall altogether sized shared separate directly immediately out either "
    "attached place this"
)
NEUTRAL = frozenset(_NEUTRAL.split())
"""Words that ask for nothing, wherever they stand."""
HANGING = ("hanging", "hang", "hangs", "hung", "mounted")
"""Verbs that are true only of things that are made to hang on a wall."""
GATHERED = ("stacked", "piled", "grouped", "gathered", "clustered")
"""Verbs that are true only through the relation that follows, as in "stacked on a pallet"."""
NEVER_BUILT = ("leaning", "evenly")
_VERBS = (
    "want need make build create generate give well placed arranged standing sitting stands sits put can let looking "
    "set stand sit lie lies lying positioned located situated pushed tucked dotted spread spaced pitched planted "
    "growing grows laid show design model simulate add love wait waits goes got measures covering covers right"
)
QUIET = NEUTRAL | {*_VERBS.split(), *HANGING, *GATHERED, *NEVER_BUILT}
"""Words that are skipped between phrases. Inside one, as in "a well" and "a model boat", only `NEUTRAL` ones are."""
_GENERAL_PLACES = (
    "space interior exterior indoor indoors setting layout setup map level landscape terrain complex facility "
    "simulation scenario test task course stage something one version location spot"
)
GENERAL_PLACES = frozenset(_GENERAL_PLACES.split())
"""Nouns that name no kind of place."""
_INDOOR_PLACES = (
    "salon parlour parlor conservatory loft nook suite cave retreat clinic surgery hospital hotel hostel motel school "
    "kindergarten bank bar club spa sauna cinema theatre theater chapel church archive atelier vestibule atrium "
    "duplex residence townhome lodge"
)
INDOOR_PLACES = frozenset(_INDOOR_PLACES.split())
"""Places of which the coder knows only that they are indoors."""
_NOT_NOUNS = (
    "as so to from through into onto across against if when because since until after before than this these those "
    "his her their your here nearby overhead underneath together apart away alone outside upstairs downstairs ahead "
    "made built lit set kept left worth full ready rest not will was were do they who either first second third last "
    "too again instead itself tall high long low deep old new"
)
NOT_NOUNS = frozenset(_NOT_NOUNS.split())
"""Words that often follow a noun and make no compound with it."""
INTERIORS: dict[str, dict[Role, str]] = {
    "shed": {"room": "shed"},
    "factory": {"setting": "factory"},
    "cottage": {"setting": "house"},
    "townhouse": {"setting": "house"},
}
"""What some buildings mean when the request says what is in them."""

STAND_INS = _meaning(
    {
        "armchair": "recliner",
        "barrel": "drum",
        "birch": "aspen poplar",
        "books": "magazines",
        "bookshelf": "rack",
        "bus_stop": "tram_stop",
        "cafe_table": "parasol",
        "clothes_rack": "rail",
        "console_table": "dressing_table",
        "dead_end": "alcove cul_de_sac",
        "deli_counter": "deli display_case",
        "dresser": "drawers",
        "factory": "mill hangar",
        "fridge": "freezer",
        "fruit_bowl": "fruit bowl",
        "gazebo": "pergola bandstand",
        "kiosk": "booth food_stall market_stall snack_bar",
        "kitchen_island": "breakfast_bar",
        "laundry_basket": "basket",
        "machine": "lathe cnc_machine",
        "monitor": "computer pc",
        "oak": "maple beech",
        "partition": "screen",
        "pond": "pool lake",
        "sink": "vanity",
        "storage_tank": "silo",
        "traffic_cone": "pylon",
        "tree": "fruit_tree apple_tree",
        "trolley": "cart",
        "tv": "tv_stand tv_unit",
        "vase": "bouquet",
        "washing_machine": "dryer tumble_dryer",
        "forest": "jungle",
        "garage": "car_repair_shop auto_shop",
        "hall": "landing",
        "house": "mansion",
        "storeroom": "cellar basement attic",
        "flat": "maisonette",
    }
)
"""Words for which the coder builds something similar, but not the thing itself. The list is model-labelled."""
_VEHICLES = ("car", "van", "truck", "bus")
TYPICAL_CONTENTS: dict[str, tuple[str, ...]] = _meaning(
    {
        (*TABLES, "cafe_table", "counter", "booth"): "cafe restaurant dining_hall",
        (*TABLES, *SEATS): "classroom",
        (*SEATS, "bench", "sofa", "armchair"): "assembly_hall waiting_room",
        ("bookshelf",): "library bookshop book_shop bookstore book_store",
        ("picture", "statue"): "gallery",
        ("treadmill", "cross_trainer", "exercise_bike", "rowing_machine"): "gym",
        (*TABLES, "workbench", "counter"): "lab",
        ("bed", "single_bed", "bunk_bed"): "dormitory ward cell",
        ("clothes_rack",): "boutique clothes_shop clothing_shop clothes_store clothing_store",
        ("deli_counter", "display_table"): "bakery",
        ("tent", "caravan"): "campsite campground camp camping_site",
        _VEHICLES: "car_park parking_lot lorry_park truck_park coach_park",
        (*_VEHICLES, "skip"): "scrapyard junkyard",
        ("skip", "barrier", "pallet", "cement_mixer", "excavator", "digger"): "building_site construction_site",
        ("shipping_container",): "dockyard dock port quay",
        ("shed", "tractor", "storage_tank"): "farmyard",
        ("kiosk", "produce_stand"): "marketplace",
        ("picnic_table",): "picnic_area",
        ("swing", "slide", "climbing_frame", "sandpit"): "playground play_area",
        TREES: "orchard",
        (): "harbour shipyard pharmacy chemist showroom newsagent off_licence",
    }
)
"""Places that the coder cannot fit out. One is as asked only if the request itself puts one of these in it."""
