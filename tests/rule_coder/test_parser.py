"""The many ways to ask for one thing. The requests and what they mean are model-labelled."""

import pytest

import simgen
from simgen.benchmark.facts import holds
from simgen.rule_coder.parser.parse import parse_request
from simgen.scene.assets.catalogue import load_catalogue
from simgen.scene.assets.tables import load_room_kinds


def reading_of(request):
    return parse_request(request, load_catalogue(), load_room_kinds())


def gist(mention):
    link = mention.link
    room = mention.within
    share = f"[{room.share.start}:{room.share.stop}]" if room and room.share else ""
    words = (
        f"{mention.count} {mention.name}",
        room and f"in {'each ' * mention.each}{room.name}{share}",
        mention.position,
        mention.mutual,
        link and f"{link.relation} {'each ' * link.each}{link.target.name}",
    )
    return " ".join(filter(None, words))


@pytest.mark.parametrize(
    ("request_", "meant"),
    [
        ("server room w/ 6 racks", "6 server_rack in server_room"),
        ("crates x4 & 2x barrels", "4 crate; 2 barrel"),
        ("there must not be a television", "0 tv"),
        ("a shower rather than a bath. Leave out the mirror", "1 shower; 0 bathtub; 0 mirror"),
        ("no windows or plants", "0 plant"),
        ("neither trees nor a fence", "0 tree; 0 fence"),
        ("a flat with a study with a desk, and no tv", "1 desk in study; 0 tv"),
        ("a van instead of a car in the garage", "1 van in garage; 0 car in garage"),
        ("the bed flanked by two nightstands", "1 bed; 2 nightstand beside bed"),
        ("two beds with a nightstand between them", "2 bed beside nightstand; 1 nightstand"),
        ("On the desk sit a monitor and two mugs", "1 desk; 1 monitor on desk; 2 mug on desk"),
        ("a console table under a mirror", "1 console_table; 1 mirror above console_table"),
        ("six tables that each seat four", "6 table; 4 chair with each table"),
        ("three desks with monitors", "3 desk; 1 monitor with each desk"),
        ("four desks, a stool and a laptop at each", "4 desk; 1 stool around each desk; 1 laptop on each desk"),
        ("three pallets, each carrying a barrel", "3 pallet; 1 barrel on each pallet"),
        ("a desk with a lamp on it, next to the bed", "1 desk beside bed; 1 lamp on desk; 1 bed"),
        ("eight chairs, three of them against the far wall", "5 chair; 3 chair wall"),
        ("eight cars, lined up, and five lockers side by side", "8 car rows; 5 locker beside"),
        ("a path lined with six bushes and a statue at its centre", "6 bush along path; 1 statue middle"),
        ("a campfire, and two logs beside the fire", "1 campfire; 2 log beside campfire"),
        ("two bedrooms, one with a cot and the other with a desk", "1 cot in bedroom[0:1]; 1 desk in bedroom[1:2]"),
        ("three bedrooms. Two of the bedrooms have two cots", "2 cot in each bedroom[0:2]"),
        ("three labs. The largest lab is empty, the other two each have a desk", "1 desk in each lab[1:3]"),
        ("two bedrooms. Put a desk in both bedrooms", "1 desk in each bedroom"),
        ("two offices (a desk and two plants in each)", "1 desk in each office; 2 plant in each office"),
        ("five tables, two chairs and a vase at each", "5 table; 2 chair around each table; 1 vase on each table"),
        ("the laundry opens off the kitchen and has two bins", "2 bin in laundry"),
        ("two labs. Three bins in the first lab and two in the second", "3 bin in lab[0:1]; 2 bin in lab[1:2]"),
        ("a flat. The lounge has a piano, and there are no plants at all", "1 piano in living_room; 0 plant"),
        ("a house with a piano and two vans outside", "1 piano; 2 van in outside"),
    ],
)
def test_objects(request_, meant):
    assert "; ".join(map(gist, reading_of(request_).objects)) == meant


@pytest.mark.parametrize(
    ("request_", "rooms", "doors"),
    [
        ("a flat of three rooms: a kitchen, a bedroom and a bathroom", "1 kitchen; 1 bedroom; 1 bathroom", ""),
        ("a two-bed flat. One bedroom has a cot", "2 bedroom", ""),
        ("a reception, two consulting rooms and a toilet", "1 reception; 2 consulting_room; 1 restroom", ""),
        ("a kitchen and a utility room joined by a door", "1 kitchen; 1 laundry", "kitchen-laundry"),
        ("a study with a desk, reached through the lounge", "1 study; 1 living_room", "study-living_room"),
        ("a hall, a study, a gym. All rooms open off the hall", "1 hall; 1 study; 1 gym", "study-hall gym-hall"),
        ("a factory with an office connected to the hall by a door", "1 office; 1 workshop", "office-workshop"),
    ],
)
def test_rooms_and_doors(request_, rooms, doors):
    reading = reading_of(request_)
    assert "; ".join(map(gist, reading.rooms)) == rooms
    assert " ".join(f"{a.name}-{b.name}" for a, b in reading.doors) == doors


@pytest.mark.parametrize(
    "request_",
    [
        "a car park at midnight, 30 m long and 20 m wide",
        "a yard, thirty metres by twenty",
        "a yard with two crates, 30 x 20 m",
        "a lawn (30 by 20 m)",
        "a 30 by 20 m clinic with two offices",
    ],
)
def test_the_size_of_the_whole(request_):
    assert reading_of(request_).size == (30, 20)


@pytest.mark.parametrize(
    ("request_", "facts"),
    [
        ("a conservatory with five plants", ["plant in conservatory = 5"]),
        ("a gravel yard with a beehive next to a shed", ["ground gravel", "beehive beside shed 1"]),
        ("a 6 x 4 m gym next to a 3 x 4 m lab", ["spans gym 6 4", "spans lab 4 3", "door gym lab"]),
        ("a classroom where six chairs in rows face a whiteboard", ["chair facing whiteboard 6", "chair rows 6"]),
        ("a 12 m square yard with a street lamp in each corner", ["street_lamp corner 4"]),
        ("a truck on a road with five cones around it", ["truck along road 1", "traffic_cone near truck 5"]),
    ],
)
def test_the_world_bears_the_request_out(request_, facts):
    world = simgen.generate(request_, "out", sampling=simgen.Sampling(2))[0]
    assert [fact for fact in facts if not holds(fact, world)] == []
