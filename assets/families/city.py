"""City blocks between streets: downtown, residential or industrial."""

district = param("district", "downtown", choices=["downtown", "residential", "industrial"])
size = param("size", 90.0, low=70, high=300)
traffic = param("traffic", 0.5, low=0, high=1)
clutter = param("clutter", 0.5, low=0, high=1)

ground(size, size)
style(ground={"downtown": "paving", "residential": "grass", "industrial": "concrete"}[district])
blocks = streets(block=(26, 64), width=9, pavement=2.5 if district == "industrial" else 3.5)
vehicles = ["car", "car", "car", "van"]

if district == "downtown":
    for lot in lots(blocks, width=(12, 22)):
        if random.random() < 0.15:
            place(random.choice(["fountain", "statue", "kiosk"]), within=lot, middle=True)
            place(["tree", "planter", "bench"], along=lot, spacing=4, distance=0.8)
            place("chair", around=place("parasol_table", within=lot, count=(0, 4)), count=(2, 3))
        else:
            place(["tower", "apartment_block", "shop_building"], fill=lot, margin=0.05, depth=24)
    place("traffic_light", along="road", against="corner", count=(0, 2 * len(blocks)))
    place("bus_stop", along="road", distance=1, count=(0, len(blocks) // 3))
elif district == "residential":
    for lot in lots(blocks, width=(14, 18)):
        place(["cottage", "cottage", "townhouse"], fill=lot, margin=2.2, depth=random.uniform(8, 10), width=11)
    place(["tree", "birch", "oak"], within="lot", density=0.5)
    place(["bush", "flower_bed", "wheelie_bin"], within="lot", against="wall", density=3 * clutter)
    place(["shed", "swing"], within="lot", count=(0, len(blocks)))
else:
    for lot in lots(blocks, width=(22, 34)):
        if random.random() < 0.65:
            place("factory", fill=lot, margin=3, depth=22)
        else:
            place("shipping_container", within=lot, rows=True, aisle=4, run=3, gaps=0.3, margin=1.5)
    place(["storage_tank", "skip", "forklift"], within="lot", count=(0, 3 * len(blocks)))
    place(
        ["barrel", "loaded_pallet", "crate", "cable_drum"], within="lot", density=2.5 * clutter, clumps=4 * len(blocks)
    )
    vehicles = ["truck", "van", "car"]

place("street_lamp", along="road", spacing=18)
if district != "industrial":
    place("tree", along="road", spacing=7, gaps=0.25)
furniture = ["litter_bin", "hydrant", "road_sign", "bollard", "bench", "postbox", "planter"]
place(
    furniture[:4] if district == "industrial" else furniture,
    along="road",
    spacing=4,
    gaps=0.99 - 0.7 * clutter,
    count=(0, 5000),
)
place(vehicles, along="road", spacing=6, gaps=0.99 - 0.9 * traffic, count=(0, 5000))
