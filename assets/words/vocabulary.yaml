# The words that the rule coder knows, beside the names in the catalogue and in rooms.yaml.
# Each value is a list of words with spaces between them. An underscore joins the words of one phrase.

# Each table gives a meaning, and then the words that have it.
tables:
  # Kinds of world: the families, and some that have no family.
  settings:
    flat: flat apartment condo penthouse maisonette
    building: premises company_premises business_premises
    studio: studio studio_flat studio_apartment bedsit
    house: house home bungalow cottage villa farmhouse mansion chalet dwelling family_house family_home
    office: office_floor office_building office_block office_space office_suite workplace headquarters
    warehouse: warehouse depot storehouse distribution_centre distribution_center fulfilment_centre fulfillment_center
      logistics_centre logistics_center storage_facility storage_building storage_hall
    supermarket: supermarket grocery grocery_store grocery_shop store shop convenience_store hypermarket corner_shop
      corner_store grocer grocers greengrocer minimarket mini_market minimart mini_mart
    shop: boutique off_licence bookshop book_shop bookstore book_store pharmacy chemist bakery showroom newsagent
      clothes_shop clothing_shop clothes_store clothing_store
    factory: factory factory_floor factory_hall machine_shop
    city: city town street city_block
    downtown: downtown city_centre city_center town_centre business_district high_street
    residential: residential suburb suburban suburbia neighbourhood neighborhood housing_estate village
    industrial: industrial industrial_estate industrial_park
    park: park parkland garden village_green city_park town_park
    forest: forest wood woods woodland grove jungle campsite campground camp camping_site
    maze: maze labyrinth
    obstacle_field: obstacle_field obstacle_course
    yard: yard courtyard backyard field arena ground square outdoor outdoors lot car_park parking_lot building_site
      construction_site meadow farmyard scrapyard junkyard dockyard shipyard schoolyard quay dock port harbour site
      plot paddock orchard forecourt town_square market_square city_square village_square lorry_park truck_park
      coach_park marketplace piazza patio terrace picnic_area back_yard front_yard loading_yard storage_yard

  # Parts of the open ground.
  places:
    path: path footpath trail track walkway pathway
    road: road street kerb curb roadside
    pavement: pavement sidewalk
    plaza: plaza square
    playground: playground play_area
    clearing: clearing glade
    loading: loading_area loading_bay loading_dock loading_floor
    outside: garden yard backyard back_yard lawn outside outdoors patio terrace driveway drive courtyard grass

  # Nouns that name a parameter of a family.
  parameters:
    traffic: traffic
    aisle: aisle
    corridor: corridor passage
    loops: loop
    traps: trap

  # Rooms with no usual furniture, whose names also stand for their whole building.
  venues:
    cafe: cafe café coffee_shop cafeteria tea_room
    restaurant: restaurant diner bistro pub pizzeria tavern
    classroom: classroom schoolroom
    library: library
    gallery: gallery museum
    gym: gym
    lab: lab laboratory
    dormitory: dormitory dorm dorm_room
    ward: ward hospital_ward
    cell: cell
    assembly_hall: assembly_hall lecture_hall lecture_theatre auditorium village_hall
    dining_hall: dining_hall mess_hall
    waiting_room: waiting_room waiting_area

  # More names for rooms.
  rooms:
    bedroom: master_bedroom main_bedroom guest_room guest_bedroom double_bedroom single_bedroom spare_room
      spare_bedroom hotel_room twin_room
    bathroom: en_suite ensuite en_suite_bathroom ensuite_bathroom shower_room
    restroom: toilet_room rest_room powder_room
    living_room: living_area front_room den
    dining_room: dining_area
    hall: entrance_hall entryway landing
    laundry: laundrette launderette laundromat
    storeroom: back_room stock_room storage_area supply_room cellar basement attic
    workshop: repair_shop wood_shop woodshop
    garage: car_repair_shop auto_shop
    open_office: newsroom open_plan_area open_plan_space open_plan_room open_plan_floor
    shop_floor: sales_floor
    server_room: data_centre data_center
    childs_room: childrens_room kids_bedroom childs_bedroom childrens_bedroom
    office: private_office

  # More names for assets.
  objects:
    cottage: house home
    shop_building: shop store
    factory: warehouse
    campfire: fire camp_fire
    storage_shelf: shelving_unit shelf_unit
    clothes_rack: rail
    laundry_basket: basket
    tree: fruit_tree apple_tree
    litter_bin: rubbish_bin trash_bin
    checkout: register
    floor_lamp: reading_lamp

  # The depth, width and height in metres of the box that stands in for an everyday thing that the catalogue lacks.
  boxes:
    1.8 0.8 1.3: treadmill cross_trainer motorbike motorcycle
    1.1 0.55 1.1: exercise_bike wheelbarrow wheelchair pram generator cement_mixer
    2.0 0.55 0.5: rowing_machine sun_lounger
    1.3 2.3 0.8: pool_table billiard_table snooker_table table_tennis_table ping_pong_table
    0.5 1.1 1.1: aquarium fish_tank barbecue grill
    1.0 0.8 0.9: bird_bath kennel dog_kennel dog_house doghouse
    2.4 2.4 0.6: trampoline sandpit sandbox hot_tub paddling_pool
    2.5 2.0 2.2: greenhouse climbing_frame
    3.8 2.0 2.5: tractor excavator digger caravan

  # Words for which something similar is built, and reported. The table is model-labelled.
  stand_ins:
    armchair: recliner
    barrel: drum
    birch: aspen poplar
    books: magazines
    bookshelf: rack
    bus_stop: tram_stop
    cafe_table: parasol
    clothes_rack: rail
    console_table: dressing_table
    dead_end: alcove cul_de_sac
    deli_counter: deli display_case
    dresser: drawers
    factory: mill hangar
    fridge: freezer
    fruit_bowl: fruit bowl
    gazebo: pergola bandstand
    kiosk: booth food_stall market_stall snack_bar
    kitchen_island: breakfast_bar
    laundry_basket: basket
    machine: lathe cnc_machine
    monitor: computer pc
    oak: maple beech
    partition: screen
    pond: pool lake
    sink: vanity
    storage_tank: silo
    traffic_cone: pylon
    tree: fruit_tree apple_tree
    trolley: cart
    tv: tv_stand tv_unit
    vase: bouquet
    washing_machine: dryer tumble_dryer
    forest: jungle
    garage: car_repair_shop auto_shop
    hall: landing
    house: mansion
    storeroom: cellar basement attic
    flat: maisonette

  # Materials of the ground.
  grounds:
    grass: grass grassy lawn field meadow garden backyard back_yard orchard paddock picnic_area village_green
    paving: paved paving square plaza piazza courtyard patio terrace town_square market_square city_square
      village_square marketplace
    asphalt: asphalt tarmac lorry_park truck_park coach_park car_park parking_lot
    gravel: gravel gravelled
    concrete: concrete
    soil: soil dirt muddy mud earth
    stone: cobbled cobblestone cobbles

  # Relations between two nouns. The unknown ones are not built, but the noun after one is no part of a list.
  relations:
    "on": on upon atop on_top_of on_top
    beside: beside next_to alongside adjacent_to either_side
    near: near by close_to nearby
    facing: facing faces face opposite in_front_of across_from looking_at
    around: around round surrounding surround surrounds at
    surrounded: surrounded_by flanked_by
    above: above over
    along: along lining
    opens: opening_onto opening_into opening_to opening_on_to opens_onto opens_into opens_to open_to leading_to
      leading_into leads_to leads_into connected_to connects_to joined_to adjoining off
    unknown: under beneath below behind between left_of right_of away_from far_from outside_of

  # The other words that join two noun phrases.
  connectives:
    with: with has have having containing contain contains holding hold holds featuring features including includes
    without: without lacking
    in: in inside within
    and: and plus but where while whereas
    or: or nor
    ",": ","
    .: . ;

  # Positions in a room or on the ground, as the tokens that grammar.yaml makes.
  positions:
    wall: against_a_wall
    corner: in_a_corner in_each_corner
    middle: in_the_middle
    rows: in_rows rows_of
    floor: on_the_floor

  # Factors on the usual size.
  scales:
    "0.8": tiny
    "0.9": small little compact
    "1.4": large big spacious roomy
    "2.0": huge vast enormous

  # How full a place is, from 0 to 1.
  fills:
    "0.0": empty bare unfurnished deserted nothing_else
    "0.15": sparse sparsely uncluttered tidy minimal minimalist quiet light little narrow tight easy
    "0.9": cluttered messy crowded dense densely busy packed heavy thick overgrown wide broad hard difficult

  # Outlines of a building.
  shapes:
    L: l_shaped
    U: u_shaped
    rectangle: rectangular

  # An argument of style() and its value.
  styles:
    time dawn: dawn sunrise daybreak first_light sunup
    time morning: morning
    time noon: noon midday mid_day lunchtime daytime daylight sunny
    time afternoon: afternoon
    time evening: evening
    time dusk: dusk sunset twilight sundown nightfall golden_hour
    time night: night nighttime night_time midnight dark after_dark moonlit moonlight nocturnal overnight
    fog thick: fog foggy fogbound thick_fog dense_fog heavy_fog
    fog light: mist misty haze hazy light_fog light_mist thin_fog
    fog none: clear no_fog without_fog no_mist clear_weather clear_sky
    palette nordic: scandinavian scandi
    palette warm: cosy cozy rustic
    palette classic: traditional
    palette coastal: seaside
    palette urban: modern
    palette autumn: autumnal fall

  # Colours that an edit can give to a new object.
  colours:
    "#b03a30": red
    "#3f7d4a": green
    "#3a5fa0": blue
    "#e0c040": yellow
    "#d9822b": orange
    "#f0f0ec": white
    "#222222": black
    "#8a8a8a": grey gray
    "#7a5230": brown
    "#e09ab0": pink
    "#70488f": purple

  # What a word means in some kinds of room or setting, where the catalogue would take it for something else.
  local_names:
    kitchen break_room laundry: sink=kitchen_sink
    storeroom garage workshop factory: shelf=storage_shelf rack=storage_shelf
    park city downtown residential industrial: lamp=street_lamp bin=litter_bin trash_can=litter_bin table=picnic_table
    supermarket shop shop_floor: shelf=shop_shelf fridge=display_fridge freezer=chest_freezer rack=clothes_rack
      shelving_unit=shop_shelf refrigerator=display_fridge basket=basket_stack
    office open_office study computer_room: screen=monitor
    living_room meeting_room: fire=fireplace screen=tv
    yard: lamp=street_lamp
    server_room: rack=server_rack cabinet=server_rack
    reception: desk=reception_desk
    warehouse warehouse_floor: shelf=pallet_rack rack=pallet_rack box=cardboard_box

  # Places that the coder cannot fit out. One is as asked only if the request puts one of these things in it.
  typical_contents:
    cafe restaurant dining_hall: dining_table table round_table conference_table kitchen_island desk cubicle
      cafe_table counter booth
    classroom: dining_table table round_table conference_table kitchen_island desk cubicle chair office_chair stool
      bar_stool
    assembly_hall waiting_room: chair office_chair stool bar_stool bench sofa armchair
    library bookshop book_shop bookstore book_store: bookshelf
    gallery: picture statue
    gym: treadmill cross_trainer exercise_bike rowing_machine
    lab: dining_table table round_table conference_table kitchen_island desk cubicle workbench counter
    dormitory ward cell: bed single_bed bunk_bed
    boutique clothes_shop clothing_shop clothes_store clothing_store: clothes_rack
    bakery: deli_counter display_table
    campsite campground camp camping_site: tent caravan
    car_park parking_lot lorry_park truck_park coach_park: car van truck bus
    scrapyard junkyard: car van truck bus skip
    building_site construction_site: skip barrier pallet cement_mixer excavator digger
    dockyard dock port quay: shipping_container
    farmyard: shed tractor storage_tank
    marketplace: kiosk produce_stand
    picnic_area: picnic_table
    playground play_area: swing slide climbing_frame sandpit
    orchard: tree oak pine birch dead_tree
    harbour shipyard pharmacy chemist showroom newsagent off_licence: ""

lists:
  # Rooms with no usual furniture, each a kind of its own.
  purpose_rooms: changing_room computer_room consulting_room control_room craft_room dressing_room exam_room
    examination_room fitting_room games_room interview_room locker_room mail_room music_room plant_room print_room
    reading_room seminar_room sewing_room training_room treatment_room
  # Words that ask for nothing, wherever they stand.
  neutral: of that which is are there its i me please world scene environment exactly only just also open for very
    really quite furnished fully any about roughly approximately parked scattered day style palette colours colors
    area district zone public plan measuring size total own id would like anywhere early late could you we us my our
    be been being theres im ill lets somewhere up neatly then too finally now simple ordinary typical basic nice pls
    thanks does thats time weather approx overall altogether sized shared separate directly immediately out either
    attached place this
  # Verbs that ask for nothing between two phrases. Inside one, as in "a well" and "a model boat", they are kept.
  verbs: want need make build create generate give well placed arranged standing sitting stands sits put can let
    looking set stand sit lie lies lying positioned located situated pushed tucked dotted spread spaced pitched
    planted growing grows laid show design model simulate add love wait waits goes got measures covering covers right
  # Verbs that are true only of things that hang on a wall.
  hanging_verbs: hanging hang hangs hung mounted
  # Verbs that are true only through the relation that follows, as in "stacked on a pallet".
  gathering_verbs: stacked piled grouped gathered clustered
  # Words that are skipped like verbs, and always reported.
  never_built: leaning evenly
  # Adjectives that say how much of a parameter, such as traffic, and nothing of a place.
  parameter_only: light little narrow tight heavy wide broad
  # Times of day that give way to any more exact one.
  vague_times: sunny dark daylight daytime
  # Words that pick some of the things that were named before.
  selectors: other others another first second third last remaining rest larger largest bigger biggest smaller
    smallest
  # Unknown nouns for which a box would be no stand-in.
  not_things: window door doorway entrance exit wall floor ceiling roof storey story level stair staircase balcony
    terrace porch patio conservatory basement cellar attic loft space corner side way gap view look feel atmosphere
    vibe theme layout design finish touch light lighting rug carpet curtain more other one thing item rest lot bit day
    hour minute metre meter people person guest family couple robot agent sky sun moon breeze surface end middle row
    line circle ring shape set pair half few little left
  # Words before "room" that name no kind of room.
  not_rooms: one other wall corner side end middle window door back front nook first second third last same whole main
  # Words that often follow a noun and make no compound with it.
  not_nouns: as so to from through into onto across against if when because since until after before than this these
    those his her their your here nearby overhead underneath together apart away alone outside upstairs downstairs
    ahead made built lit set kept left worth full ready rest not will was were do they who either first second third
    last too again instead itself tall high long low deep old new
  # Nouns that name no kind of place.
  general_places: space interior exterior indoor indoors setting layout setup map level landscape terrain complex
    facility simulation scenario test task course stage something one version location spot
  # Places of which the coder knows only that they are indoors.
  indoor_places: salon parlour parlor conservatory loft nook suite cave retreat clinic surgery hospital hotel hostel
    motel school kindergarten bank bar club spa sauna cinema theatre theater chapel church archive atelier vestibule
    atrium duplex residence townhome lodge
  # Nouns that make the noun before them part of the name of a place, as in "a bus station".
  premises: station school centre center company dealership wash terminal farm
  # Words that make a studio a place of work.
  studio_trades: art artists architects dance design music photo photography recording yoga
  # Things that belong out of doors, beside trees, tall things and large vehicles.
  outdoor_objects: bush hedge fence flower_bed pond fountain swing slide picnic_table shed tent campfire trampoline
    sandpit greenhouse barbecue kennel dog_kennel
  # Words that change nothing in an edit.
  edit_fillers: more extra additional new away out it instead bit thanks thank you too well somewhere randomly
    completely entirely us my our
  # Words that an edit is refused for if they are not understood, since they could reverse its meaning.
  edit_quantifiers: twice thrice double triple times as enough not never same number half than fewer less except other
    others
  # Words that are refused in the phrase that selects the objects of an edit.
  edit_exceptions: except not apart other than unless besides excluding
