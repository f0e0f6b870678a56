"""City blocks between streets: downtown, residential or industrial."""

district = param("district", "downtown", choices=["downtown", "residential", "industrial"])
size = param("size", 110.0, low=70, high=250)
traffic = param("traffic", 0.5, low=0, high=1)
clutter = param("clutter", 0.5, low=0, high=1)

ground(size, size)
style(ground={"downtown": "paving", "residential": "grass", "industrial": "concrete"}[district])
blocks = streets(block=(28, 60) if district == "downtown" else (34, 76), width=8.5, pavement=3)
vehicles = ["car", "car", "car", "van"]
furniture = ["litter_bin", "hydrant", "road_sign", "bollard"]

if district == "downtown":
    for lot in lots(blocks, width=(12, 22)):
        use = random.random()
        if use < 0.15:
            plaza = region("plaza", outline=lot)
            place(["fountain", "statue", "kiosk"], within=plaza, middle=True)
            place(["tree", "planter", "bench"], along=plaza, spacing=4, distance=0.8)
            place("chair", around=place("parasol_table", within=plaza, count=(0, 4)), count=(2, 3))
        elif use < 0.25:
            place("car", within=region("car_park", outline=lot), rows=True, aisle=5, spacing=2.7, gaps=0.3, margin=1)
        else:
            place(["tower", "apartment_block", "shop_building", "shop_building"], fill=lot, margin=0.7)
    place("traffic_light", along="road", against="corner", count=(0, 2 * len(blocks)))
    place("bus_stop", along="road", distance=1, count=(0, len(blocks) // 3))
    furniture += ["bench", "postbox", "planter", "bench"]
elif district == "residential":
    homes = place(["cottage", "cottage", "townhouse"], fill=lots(blocks, width=(13, 16)), margin=2, depth=8, width=10)
    place("wheelie_bin", beside=homes, count=(0, 1))
    for block in blocks:
        place(random.choice(["fence", "hedge"]), along=block, width=2, spacing=0, gaps=0.4 - 0.3 * clutter)
    place(["tree", "birch", "oak"], within="lot", density=0.7)
    place(["bush", "bush", "flower_bed"], within="lot", density=3 * clutter)
    place(["shed", "swing"], within="lot", count=(0, len(blocks)))
else:
    for lot in lots(blocks, width=(22, 34)):
        if random.random() < 0.65:
            place("factory", fill=lot, margin=2.5, depth=22)
        else:
            place("shipping_container", within=lot, rows=True, aisle=4, run=3, gaps=0.25, margin=1.5)
    place(["storage_tank", "skip", "forklift"], within="lot", count=(0, 3 * len(blocks)))
    place(["barrel", "loaded_pallet", "crate", "cable_drum"], within="lot", density=3 * clutter, clumps=30)
    vehicles = ["truck", "van", "car"]

place("street_lamp", along="road", spacing=18)
if district != "industrial":
    place("tree", along="road", spacing=6, gaps=0.15)
rarity = 0.99 - clutter * (0.95 if district == "downtown" else 0.4)
place(furniture, along="road", spacing=2.5, gaps=rarity, count=(0, 5000))
place(vehicles, along="road", spacing=6, gaps=0.99 - 0.9 * traffic, count=(0, 5000))
