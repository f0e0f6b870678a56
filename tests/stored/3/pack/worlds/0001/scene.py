# Request: 2 crates

use = param("use", "clutter", choices=["any", "office", "home", "warehouse", "shop", "clutter"])
clutter = param("clutter", 0.0, low=0, high=1)

style()
use = random.choice(["office", "office", "home", "warehouse", "clutter"]) if use == "any" else use
kinds = {
    "office": ["office", "open_office", "meeting_room", "break_room", "storeroom", "reception", "server_room"],
    "home": ["living_room", "bedroom", "kitchen", "bathroom", "dining_room", "study"],
    "warehouse": ["warehouse_floor", "workshop", "storeroom", "office"],
    "shop": ["shop_floor", "storeroom", "break_room"],
    "clutter": ["room"],
}[use]
things = {
    "office": ["plant", "bin", "filing_cabinet", "cardboard_box", "chair"],
    "home": ["plant", "chair", "suitcase", "laundry_basket", "cardboard_box"],
    "shop": ["trolley", "basket_stack", "crate", "cardboard_box"],
}.get(use, ["crate", "barrel", "loaded_pallet", "cardboard_box", "traffic_cone"])

name_rooms(kinds)
place("crate", count=2)
things = [thing for thing in things if thing not in ["crate"]] or ["bin"]
if use != "clutter":
    furnish(clutter=clutter, without=["crate"])
place(things, within="ground", density=clutter * random.uniform(*((20, 50) if use == "clutter" else (8, 20))))
