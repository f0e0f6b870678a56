# Kinds of room. `area` (m²) and `private` guide the floor plan: nobody should have to walk through a
# private room. `furniture` is what the offline coder puts there unasked, and `hosts` are the other
# objects that belong there when a request names them.
living_room:
  synonyms: [lounge, sitting_room, family_room]
  area: [20, 28]
  furniture:
    - {asset: sofa}
    - {asset: coffee_table, facing: sofa}
    - {asset: tv, facing: sofa, against: wall}
    - {asset: bookshelf}
    - {asset: armchair}
    - {asset: plant}
  hosts: [table, dining_table, chair, cabinet, lamp]
kitchen:
  area: [10, 14]
  furniture:
    - {asset: counter}
    - {asset: stove, beside: counter}
    - {asset: sink, beside: counter}
    - {asset: fridge}
    - {asset: bin}
  hosts: [dining_table, table, stool, chair]
dining_room:
  area: [14, 18]
  furniture:
    - {asset: dining_table}
    - {asset: chair, around: dining_table, count: 4}
    - {asset: cabinet}
  hosts: [table]
bedroom:
  area: [12, 16]
  private: true
  furniture:
    - {asset: bed}
    - {asset: nightstand, beside: bed}
    - {asset: lamp, on_top_of: nightstand}
    - {asset: wardrobe}
  hosts: [desk]
bathroom:
  synonyms: [restroom, washroom]
  area: [6, 7.5]
  private: true
  furniture:
    - {asset: bathtub}
    - {asset: toilet}
    - {asset: sink}
study:
  synonyms: [home_office]
  area: [10, 14]
  private: true
  furniture: &for_desk_work
    - {asset: desk}
    - {asset: chair, around: desk}
    - {asset: bookshelf}
    - {asset: bin}
  hosts: [cabinet, lamp]
office:
  area: [12, 17]
  private: true
  furniture: *for_desk_work
  hosts: [cabinet, lamp]
meeting_room:
  synonyms: [conference_room, boardroom]
  area: [18, 24]
  private: true
  furniture:
    - {asset: dining_table}
    - {asset: chair, around: dining_table, count: 6}
    - {asset: plant}
  hosts: [table, tv]
storeroom:
  synonyms: [storage_room, store_room, pantry, garage, utility_room]
  area: [9, 13]
  private: true
  furniture:
    - {asset: bookshelf}
    - {asset: crate, against: wall, count: 2}
  hosts: [barrel]
hall:
  synonyms: [hallway, corridor]
  area: [8, 12]
room:
  area: [16, 24]
