"""Which objects and rooms a name in a fact stands for."""

from fnmatch import fnmatchcase

from simgen.scene.catalogue import load_catalogue, normalize_name
from simgen.world.world import Room, SceneObject, World

# What a person would accept for each everyday word. A program may name its rooms and its boxes as it likes.
_GROUPS = {
    "any": "*",
    "beds": "bed|single_bed|bunk_bed|double_bed",
    "bins": "bin|*_bin",
    "boxes": "box|*_box|crate",
    "chairs": "chair|*_chair",
    "desks": "desk|*_desk|cubicle",
    "freezers": "*freezer",
    "fridges": "*fridge",
    "lamps": "lamp|*_lamp",
    "pallets": "pallet|loaded_pallet",
    "plants": "plant|*_plant|planter|fern",
    "racks": "pallet_rack|storage_shelf|rack",
    "rocks": "rock|boulder",
    "shelves": "*shelf|shelves|shelving*|pallet_rack",
    "sinks": "sink|*_sink",
    "sofas": "sofa|*_sofa",
    "stools": "stool|*_stool",
    "tables": "table|*_table",
    "trees": "tree|oak|pine|birch",
    "bathrooms": "*bathroom*|restroom|en_suite|ensuite",
    "bedrooms": "*bedroom*|childs_room|guest_room",
    "kitchens": "*kitchen*|break_room",
    "offices": "*office*|study",
    "restrooms": "*bathroom*|*restroom*|*toilet*|wc",
    "shops": "shop*|*_shop*|store|*_store|*market*|boutique|grocer*|bookshop|bookstore|showroom",
    "storerooms": "*storeroom*|*storage*|stock*|back_room",
    "warehouses": "*warehouse*|depot",
}


def is_called(name: str, names: str) -> bool:
    """Whether a name is one of `names`: categories, kinds, groups or patterns with `*`, joined by `|`."""
    patterns = [pattern for part in names.split("|") for pattern in _GROUPS.get(part, part).split("|")]
    return any(fnmatchcase(normalize_name(name), pattern) for pattern in patterns)


def objects_named(world: World, names: str) -> list[SceneObject]:
    """`objects` is all but the walls. A box that goes by an asset's synonym counts as that asset."""
    if names == "objects":
        return [item for item in world.objects if not item.is_wall]
    synonyms = load_catalogue().names
    called = {
        category
        for category in world.object_counts
        if is_called(category, names) or is_called(synonyms.get(normalize_name(category), category), names)
    }
    return [item for item in world.objects if item.category in called]


def rooms_named(world: World, kinds: str) -> list[Room]:
    return [room for room in world.rooms if is_called(room.kind, kinds)]
