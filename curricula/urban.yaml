# Streets, parks and yards. `fixed` and `ladder` teach the levels, and the other teachers draw on the space.
learner: explorer
steps: 2000000
worlds: 64
episodes: 100
space:
  - {family: obstacle_field, set: {size: [12, 30], clutter: [0, 1], traps: [0, 1]}, path: [3, 35]}
  - {family: park, set: {size: [30, 50], trees: [0, 1], clutter: [0, 1]}, path: [3, 40]}
  - {name: suburb, family: city, set: {district: residential, size: [70, 90], clutter: [0, 1]}, path: [3, 50]}
  - {family: city, set: {district: [downtown, industrial], size: [70, 90], clutter: [0, 1]}, path: [3, 50]}
levels:
  - {name: yard, family: obstacle_field, set: {size: 14, clutter: [0.2, 0.6], traps: 0}, path: [3, 10], threshold: 0.95}
  - {name: park, family: park, set: {size: [30, 40]}, path: [5, 20], threshold: 0.9}
  - {name: downtown, family: city, set: {district: downtown, size: 70}, path: [10, 30], threshold: 0.85}
  - {name: works, family: city, set: {district: industrial, size: 80}, path: [10, 35], threshold: 0.8}
  - {name: suburb, family: city, set: {district: residential, size: 80}, path: [15, 50], threshold: 0.75}
