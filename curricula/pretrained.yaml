# What the pretrained navigators learn from. Every world has walls round it, as a planar lidar does not see the ground's edge.
# `fixed` teaches level 3, as the baseline beside it.
learner: guided
worlds: 160
episodes: 60
edits: 2
environment: {success_distance: 0.5}
space:
  - {name: rooms, family: families/cells.py, set: {kind: rooms, cells: [12, 40], cell: [0.8, 1.4], tightness: [0, 1]}, path: [3, 35]}
  - {name: blocks, family: families/cells.py, set: {kind: [blocks, shelves], cells: [12, 36], cell: [0.8, 1.4], tightness: [0, 1]}, path: [3, 35]}
  - {name: posts, family: families/posts.py, set: {length: [8, 16], width: [4, 8], density: [0, 1]}, path: [3, 20]}
  - {name: stakes, family: families/stakes.py, set: {rooms: [2, 6], density: [0, 1]}, path: [3, 30]}
  - {name: dense stakes, family: families/stakes.py, set: {rooms: [2, 4], density: [0.5, 1]}, path: [3, 20]}
  - {family: maze, set: {width: [8, 20], depth: [8, 20], corridor: [1, 3], loops: [0, 0.5]}, path: [3, 35]}
  - {name: thickets, family: families/posts.py, set: {length: [6, 10], width: [3, 6], density: [0.5, 1]}, path: [3, 15]}
  - {family: flat, set: {bedrooms: [1, 5], clutter: [0, 1]}, path: [3, 30]}
  - {family: office, set: {offices: [2, 12], open_plan: [0, 2], clutter: [0, 1]}, path: [3, 30]}
  - {family: warehouse, set: {size: [20, 30], aisle: [1.2, 3], clutter: [0, 1]}, path: [3, 30]}
levels:
  - {name: open ground, request: a 10 by 10 m yard with two crates, path: [3, 7], heading: 45, threshold: 0.98}
  - {name: obstacles, request: "a 10 by 10 m yard with 9 crates, 6 barrels and 3 pillars", path: [4, 9], threshold: 0.95}
  - {name: long walls, request: a 12 by 12 m yard with 6 partitions and 5 crates, path: [5, 12], threshold: 0.92}
  - {name: dead ends, request: "a 13 by 13 m yard with 5 dead ends, 2 partitions and 4 barrels", path: [6, 14]}
