# The suite to tune on. It has other worlds than the test suite, and other kinds of designed layout.
seed: 300200
worlds: 8
episodes: 8
hardest_of: 100
groups:
  # In each world, 100 episodes are sampled and the 8 with the longest detours are kept.
  - {name: maze, family: maze, set: {width: [12, 20], depth: [12, 20], corridor: [1.2, 2], loops: [0, 0.1]}, path: [10, 40]}
  - {name: obstacle field, family: obstacle_field, set: {size: [14, 24], clutter: [0.8, 1], traps: [0.8, 1]}, path: [6, 35]}
  - {name: flat, family: flat, set: {bedrooms: [3, 5], clutter: [0.8, 1]}, path: [6, 35]}
  - {name: house, family: house, set: {bedrooms: [4, 6], clutter: [0.8, 1]}, path: [6, 35]}
  - {name: office, family: office, set: {offices: [6, 12], open_plan: [1, 2], clutter: [0.8, 1]}, path: [6, 35]}
  - {name: supermarket, family: supermarket, set: {size: [20, 28], aisle: [1, 1.4], clutter: [0.8, 1]}, path: [6, 35]}
  - {name: warehouse, family: warehouse, set: {size: [24, 34], aisle: [1.2, 2], clutter: [0.8, 1]}, path: [6, 35]}
  - {name: forest, family: forest, set: {size: [25, 35], trees: [0.8, 1], clutter: [0.8, 1]}, path: [6, 35]}
  - {name: park, family: park, set: {size: [30, 45], trees: [0.8, 1], clutter: [0.8, 1]}, path: [6, 35]}
  - {name: city, family: city, set: {district: [downtown, residential, industrial], size: [70, 80], clutter: [0.8, 1]}, path: [6, 35]}
  # Kinds of layout that no generator makes. Each program gives four episodes.
  - {name: comb, family: layouts/comb.py, worlds: 32}
  - {name: bug trap, family: layouts/bug_trap.py, worlds: 32}
  - {name: switchback, family: layouts/switchback.py, worlds: 32}
