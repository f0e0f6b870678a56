# What the teachers are compared on. `fixed` and `ladder` teach the levels, and the others draw on the space.
learner: explorer
steps: 3000000
worlds: 100
episodes: 100
edits: 4
space:
  - {family: maze, set: {width: [6, 20], depth: [6, 20], corridor: [1.2, 3], loops: [0, 0.5]}, path: [3, 40]}
  - {family: obstacle_field, set: {size: [8, 24], clutter: [0, 1], traps: [0, 1]}, path: [3, 35]}
  - {family: flat, set: {bedrooms: [0, 5], clutter: [0, 1]}, path: [3, 35]}
  - {family: house, set: {bedrooms: [1, 6], clutter: [0, 1]}, path: [3, 35]}
  - {family: office, set: {offices: [2, 12], open_plan: [0, 2], clutter: [0, 1]}, path: [3, 35]}
  - {family: supermarket, set: {size: [18, 28], aisle: [1, 2.5], clutter: [0, 1]}, path: [3, 35]}
  - {family: warehouse, set: {size: [20, 34], aisle: [1.2, 3], clutter: [0, 1]}, path: [3, 35]}
  - {family: forest, set: {size: [25, 35], trees: [0, 1], clutter: [0, 1]}, path: [3, 35]}
  - {family: park, set: {size: [30, 45], trees: [0, 1], clutter: [0, 1]}, path: [3, 35]}
  - {family: city, set: {district: [downtown, residential, industrial], size: [70, 80], clutter: [0, 1]}, path: [3, 35]}
# Those that do not breed worlds get them all at the start. The other settings were the best on the validation suite.
teachers:
  fixed: {opening: 100}
  random: {opening: 100}
  plr: {opening: 100, score: regret, temperature: 1}
  accel: {score: regret, empty: false}
  sfl: {opening: 100}
levels:
  - name: open ground
    request: a 10 by 10 m yard with two crates
    path: [3, 7]
    heading: 45
    threshold: 0.98
  - name: obstacles
    request: a 10 by 10 m yard with 9 crates, 6 barrels and 3 pillars
    path: [4, 9]
    heading: 90
    threshold: 0.95
  - name: long walls
    request: a 12 by 12 m yard with 6 partitions and 5 crates
    path: [5, 12]
    threshold: 0.92
  - name: dead ends
    request: a 13 by 13 m yard with 5 dead ends, 2 partitions and 4 barrels
    path: [6, 14]
    threshold: 0.85
  - name: three rooms
    request: a living room, a kitchen and a bedroom
    path: [4, 12]
    threshold: 0.92
  - name: flat
    request: a two-bedroom flat with a dining table and four chairs
    path: [5, 15]
    threshold: 0.88
  - name: house
    request: a four-bedroom house with a study and a hall
    path: [8, 22]
    threshold: 0.88
  - name: maze
    request: a 12 by 12 m maze
    path: [10, 25]
    threshold: 0.88
