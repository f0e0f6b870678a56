# Kinds of room.
# For the floor plan: `area` is in m². Nobody should have to walk through a `private` room, and doors favour rooms
# with a high `hub`. No private room should open off one whose `hub` is below 0.
# `floors` are materials to choose from, and `windows` are large, small or none.
# For furnish(): `furniture` must find a place, and `extras` go in if they fit. An extra's `chance` holds at a
# clutter of 0.5, and one with a `count` is needed by the extra that it is related to.
# `hosts` are other objects that belong in the room when a request names them.
living_room:
  synonyms: [lounge, sitting_room, family_room]
  area: [20, 29]
  hub: 0.3
  furniture:
    - {asset: tv}
    - {asset: sofa, others: [sofa, corner_sofa], facing: tv, against: wall, distance: [1.7, 3.6]}
    - {asset: coffee_table, facing: sofa, distance: [0.4, 0.55], rug: 0.9}
    - {asset: bookshelf, others: [bookshelf, cabinet]}
  extras:
    - {asset: side_table, beside: sofa, distance: [0, 0.15], chance: 0.8}
    - {asset: lamp, on_top_of: side_table}
    - {asset: armchair, most: 2, chance: 0.7}
    - {asset: floor_lamp, beside: sofa, distance: [0, 0.2], chance: 0.7}
    - {asset: plant, most: 2, chance: 0.8}
    - {asset: fireplace, others: [piano, cabinet], chance: 0.5}
    - {asset: picture, above: sofa}
    - {asset: books, others: [fruit_bowl, small_plant], on_top_of: coffee_table}
    - {asset: mug, on_top_of: coffee_table, chance: 0.4}
    - {asset: pouffe, near: coffee_table, distance: [0.15, 0.4], chance: 0.3}
    - {asset: picture, others: [clock, wall_shelf], most: 2, chance: 0.6}
    - {asset: radiator, chance: 0.5}
  hosts: [table, dining_table, round_table, chair, cabinet, lamp, desk]
kitchen:
  area: [12, 17]
  hub: -0.1
  floors: [tile]
  furniture:
    - {asset: counter}
    - {asset: stove, beside: counter, distance: [0, 0]}
    - {asset: kitchen_sink, beside: counter, distance: [0, 0]}
    - {asset: fridge}
  extras:
    - {asset: dishwasher, beside: kitchen_sink, distance: [0, 0], chance: 0.8}
    - {asset: counter, beside: stove, distance: [0, 0], chance: 0.9}
    - {asset: round_table, others: [table], middle: true, width: [0.8, 1.0]}
    - {asset: chair, around: round_table, count: 2, most: 4}
    - {asset: fruit_bowl, on_top_of: round_table, middle: true}
    - {asset: wall_cabinet, above: counter}
    - {asset: wall_cabinet, above: dishwasher}
    - {asset: microwave, others: [coffee_machine], on_top_of: counter}
    - {asset: kettle, others: [toaster], on_top_of: counter}
    - {asset: toaster, others: [small_plant], on_top_of: dishwasher, chance: 0.6}
    - {asset: bin}
    - {asset: cabinet, others: [washing_machine, plant], chance: 0.6}
    - {asset: clock, others: [wall_shelf], chance: 0.6}
  hosts: [dining_table, table, round_table, stool, bar_stool, chair, kitchen_island]
dining_room:
  area: [14, 19]
  hub: 0.1
  furniture:
    - {asset: dining_table, middle: true, rug: 0.6}
    - {asset: chair, around: dining_table, count: 4, most: 6}
  extras:
    - {asset: cabinet, others: [dresser]}
    - {asset: vase, others: [fruit_bowl], on_top_of: dining_table, middle: true}
    - {asset: lamp, others: [small_plant], on_top_of: cabinet}
    - {asset: picture, above: cabinet}
    - {asset: plant, others: [floor_lamp], most: 2, chance: 0.7}
  hosts: [table, round_table]
bedroom:
  area: [12, 17]
  private: true
  floors: [planks, planks, carpet]
  furniture:
    - {asset: bed, rug: 0.4}
    - {asset: nightstand, beside: bed, most: 2, distance: [0, 0.1]}
    - {asset: wardrobe}
  extras:
    - {asset: lamp, on_top_of: nightstand}
    - {asset: dresser, chance: 0.8}
    - {asset: small_plant, others: [vase, books], on_top_of: dresser}
    - {asset: mirror, above: dresser, chance: 0.6}
    - {asset: picture, above: bed, chance: 0.8}
    - {asset: armchair, others: [bookshelf], chance: 0.5}
    - {asset: laundry_basket, others: [suitcase], chance: 0.5}
    - {asset: plant, chance: 0.5}
  hosts: [desk, single_bed]
childs_room:
  synonyms: [nursery, kids_room, playroom]
  area: [10, 14]
  private: true
  floors: [planks, carpet]
  furniture:
    - {asset: single_bed, others: [bunk_bed, single_bed], against: corner}
    - {asset: wardrobe, others: [dresser]}
  extras:
    - {asset: desk, width: [1.0, 1.2]}
    - {asset: chair, around: desk}
    - {asset: lamp, others: [books], on_top_of: desk}
    - {asset: toy_box, rug: 0.5}
    - {asset: bookshelf, chance: 0.6}
    - {asset: picture, others: [wall_shelf], most: 2, chance: 0.7}
  hosts: [cot, bunk_bed]
bathroom:
  synonyms: [washroom]
  area: [5.5, 7.5]
  private: true
  floors: [tile]
  windows: small
  furniture:
    - {asset: bathtub, others: [bathtub, shower]}
    - {asset: toilet}
    - {asset: sink}
  extras:
    - {asset: mirror, above: sink}
    - {asset: towel_rail}
    - {asset: laundry_basket, others: [washing_machine, bin], chance: 0.8}
restroom:
  synonyms: [lavatory, cloakroom]
  area: [4, 6]
  private: true
  floors: [tile]
  windows: small
  furniture:
    - {asset: toilet}
    - {asset: sink}
  extras:
    - {asset: mirror, above: sink}
    - {asset: bin}
study:
  synonyms: [home_office]
  area: [9, 13]
  private: true
  furniture:
    - {asset: desk}
    - {asset: office_chair, around: desk}
    - {asset: bookshelf, most: 2}
  extras:
    - {asset: laptop, others: [monitor], on_top_of: desk, middle: true}
    - {asset: lamp, on_top_of: desk}
    - {asset: bin, beside: desk, distance: [0, 0.2]}
    - {asset: armchair, others: [filing_cabinet], chance: 0.8}
    - {asset: plant, others: [floor_lamp]}
    - {asset: picture, others: [wall_shelf], above: desk}
  hosts: [cabinet, lamp, chair]
laundry:
  synonyms: [utility_room, laundry_room]
  area: [5, 7]
  private: true
  floors: [tile]
  windows: small
  furniture:
    - {asset: washing_machine}
    - {asset: kitchen_sink, others: [counter], beside: washing_machine}
  extras:
    - {asset: laundry_basket, most: 2, chance: 0.8}
    - {asset: storage_shelf, width: [0.9, 1.1]}
    - {asset: wall_cabinet, above: washing_machine}
storeroom:
  synonyms: [storage_room, store_room, pantry, closet, stockroom]
  area: [7, 11]
  private: true
  floors: [concrete]
  windows: none
  furniture:
    - {asset: storage_shelf, most: 3}
  extras:
    - {asset: cardboard_box, against: wall, most: 4, chance: 0.7}
    - {asset: suitcase, others: [crate, ladder], against: wall, chance: 0.7}
  hosts: [crate, barrel]
garage:
  area: [27, 33]
  private: true
  floors: [concrete]
  windows: small
  furniture:
    - {asset: car, middle: true}
    - {asset: workbench}
  extras:
    - {asset: storage_shelf, others: [tool_cabinet], most: 2}
    - {asset: cardboard_box, against: wall, most: 3, chance: 0.6}
    - {asset: wheelie_bin, against: wall}
  hosts: [bicycle, crate, barrel]
hall:
  synonyms: [hallway, corridor]
  area: [7, 10]
  hub: 0.6
  windows: none
  extras:
    - {asset: console_table, others: [shoe_rack], chance: 0.8}
    - {asset: small_plant, others: [vase], on_top_of: console_table}
    - {asset: coat_stand, others: [plant], chance: 0.8}
    - {asset: picture, most: 3, chance: 0.7}
    - {asset: mirror, chance: 0.5}
office:
  area: [12, 17]
  private: true
  floors: [carpet]
  furniture:
    - {asset: desk}
    - {asset: office_chair, around: desk}
    - {asset: bookshelf, others: [filing_cabinet], most: 2}
  extras:
    - {asset: monitor, on_top_of: desk, middle: true}
    - {asset: books, others: [mug, lamp], on_top_of: desk}
    - {asset: bin, beside: desk, distance: [0, 0.2]}
    - {asset: armchair, others: [cabinet], most: 2, chance: 0.6}
    - {asset: plant}
    - {asset: whiteboard, others: [picture]}
  hosts: [cabinet, lamp, chair]
open_office:
  synonyms: [open_plan_office, workspace]
  area: [55, 80]
  hub: 0.3
  floors: [carpet]
  furniture:
    - {asset: desk, others: [desk, cubicle], rows: double, aisle: 1.9, run: 5, most: 200, width: [1.2, 1.4]}
    - {asset: office_chair, around: desk}
    - {asset: monitor, on_top_of: desk}
  extras:
    - {asset: cubicle, against: wall, most: 4, width: [1.3, 1.4]}
    - {asset: office_chair, around: cubicle}
    - {asset: laptop, others: [monitor], on_top_of: cubicle}
    - {asset: printer}
    - {asset: water_cooler}
    - {asset: filing_cabinet, most: 3, chance: 0.7}
    - {asset: plant, most: 3}
    - {asset: bookshelf, others: [locker], most: 2, chance: 0.6}
    - {asset: whiteboard, others: [clock], most: 2}
meeting_room:
  synonyms: [conference_room, boardroom]
  area: [19, 25]
  private: true
  floors: [carpet]
  furniture:
    - {asset: conference_table, middle: true}
    - {asset: office_chair, around: conference_table, count: 4, most: 8}
  extras:
    - {asset: whiteboard}
    - {asset: laptop, on_top_of: conference_table, chance: 0.7}
    - {asset: mug, on_top_of: conference_table, most: 2, chance: 0.6}
    - {asset: plant}
    - {asset: tv, others: [cabinet], chance: 0.7}
  hosts: [table, tv, chair]
reception:
  synonyms: [lobby, foyer]
  area: [22, 30]
  hub: 0.7
  floors: [tile, planks]
  furniture:
    - {asset: reception_desk, middle: true}
    - {asset: sofa}
  extras:
    - {asset: vase, others: [small_plant], on_top_of: reception_desk}
    - {asset: side_table, beside: sofa, distance: [0, 0.2]}
    - {asset: books, on_top_of: side_table}
    - {asset: plant, most: 3}
    - {asset: armchair, others: [water_cooler], most: 2, chance: 0.7}
    - {asset: picture, above: sofa}
    - {asset: clock}
break_room:
  synonyms: [canteen, staff_room, kitchenette]
  area: [17, 23]
  floors: [tile]
  furniture:
    - {asset: counter}
    - {asset: kitchen_sink, beside: counter, distance: [0, 0]}
    - {asset: fridge}
    - {asset: round_table, middle: true}
    - {asset: chair, around: round_table, count: 2, most: 4}
  extras:
    - {asset: coffee_machine, on_top_of: counter}
    - {asset: microwave, on_top_of: counter, chance: 0.7}
    - {asset: vending_machine, others: [locker]}
    - {asset: wall_cabinet, above: counter}
    - {asset: bin}
    - {asset: mug, on_top_of: round_table, most: 2, chance: 0.6}
server_room:
  area: [8, 11]
  private: true
  floors: [tile]
  windows: none
  furniture:
    - {asset: server_rack, count: 2, most: 5}
workshop:
  area: [24, 34]
  floors: [concrete]
  furniture:
    - {asset: workbench, most: 2}
    - {asset: stool, around: workbench}
    - {asset: storage_shelf}
  extras:
    - {asset: machine, middle: true}
    - {asset: tool_cabinet}
    - {asset: barrel, others: [crate], against: corner, most: 2}
    - {asset: gas_cylinder, most: 2, chance: 0.5}
  hosts: [crate, barrel, pallet]
warehouse_floor:
  area: [200, 320]
  hub: 0.8
  floors: [concrete]
  windows: none
  furniture:
    - {asset: pallet_rack, rows: double, aisle: 2.8, run: 4, most: 200}
  extras:
    - {asset: loaded_pallet, against: wall, most: 8, chance: 0.7}
    - {asset: pallet_jack, against: wall}
shop_floor:
  area: [120, 200]
  hub: 0.8
  floors: [tile]
  furniture:
    - {asset: checkout}
    - {asset: shop_shelf, rows: single, aisle: 1.7, run: 3, most: 200}
  extras:
    - {asset: display_fridge, most: 4}
    - {asset: basket_stack, others: [trolley], against: wall, most: 3}
room:
  area: [16, 24]
