"""A supermarket: checkouts by the entrance, fresh food to one side, aisles of shelves, and fridges at the back."""

size = param("size", 22.0, low=18, high=60)
aisle = param("aisle", 1.7, low=1, high=3)
clutter = param("clutter", 0.5, low=0, high=1)

style()
floor_plan(entrance=False, windows=False)
w, d = round(size * random.uniform(1.0, 1.25), 1), round(size * random.uniform(0.8, 1.0), 1)
fresh, flip = random.uniform(6, 7.5), random.random() < 0.5


def patch(kind, x, y, width, depth, **look):
    """A part of the floor, measured from the side that has the fresh food."""
    return region(kind, size=(width, depth), corner=(w - x - width if flip else x, y), **look)


shop = room("shop_floor", size=(w, d), height=3.5)
stock = round(w * random.uniform(0.5, 0.7), 1)
door(shop, room("storeroom", size=(stock, 4), corner=(0, d), height=3.5), width=1.6)
door(shop, room("break_room", size=(w - stock, 4), corner=(stock, d), height=3.5))
door(shop, width=2, at=(w - 3 if flip else 3, 0), closed=True)
for x in range(7, int(w) - 6, 4):
    window(shop, at=(x + 1, 0), width=3, sill=0.5)

place("checkout", within=patch("tills", fresh + 1, 1.8, 0.45 * w, 3), rows=True, yaw=0, aisle=1.3)
place("trolley", within=patch("trolleys", 0, 0, 1.4, 3.2), rows=True, yaw=0, count=(0, 9))
market = patch("market", 0, 3.5, fresh, d - 6, material="planks")
place(["produce_stand", "produce_stand", "display_table"], within=market, rows="double", run=2, margin=1.3)
frozen = random.choice([0, 2.6])
aisles = patch("aisles", fresh + 0.5, 6.2, w - fresh - 3, d - 8.6 - frozen)
run, yaw = random.randint(3, 7), random.choice([0, 0, 90])
place("shop_shelf", within=aisles, width=1.4, rows=True, aisle=aisle, run=run, yaw=yaw)
if frozen:
    place("chest_freezer", within=patch("frozen", fresh + 0.5, d - 3.6, w - fresh - 3, 1.2), rows=True, yaw=90, run=3)
back = patch("back", 0, 6, w, d - 6)
place(["display_fridge"] * 5 + ["deli_counter"], along=shop, within=back, spacing=0)
place(["trolley", "basket_stack", "cardboard_box"], room=shop, count=(0, round(12 * clutter)))
place(["storage_shelf", "loaded_pallet"], along="storeroom", spacing=0, gaps=0.35)
furnish("break_room", clutter=clutter)
