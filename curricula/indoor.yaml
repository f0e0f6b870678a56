# Homes and workplaces. `fixed` and `ladder` teach the levels, and the other teachers draw on the space.
learner: explorer
steps: 2000000
worlds: 96
space:
  - {family: flat, set: {bedrooms: [0, 5], clutter: [0, 1]}, path: [3, 30]}
  - {family: house, set: {bedrooms: [1, 6], clutter: [0, 1]}, path: [3, 30]}
  - {family: office, set: {offices: [2, 12], open_plan: [0, 2], clutter: [0, 1]}, path: [3, 30]}
  - {family: supermarket, set: {size: [18, 28], aisle: [1, 2.5], clutter: [0, 1]}, path: [3, 30]}
  - {family: warehouse, set: {size: [20, 34], aisle: [1.2, 3], clutter: [0, 1]}, path: [3, 30]}
levels:
  - {name: studio, family: flat, set: {bedrooms: 0, clutter: [0, 0.4]}, path: [2, 6], threshold: 0.95}
  - {name: flat, family: flat, set: {bedrooms: [1, 2], clutter: [0.2, 0.7]}, path: [4, 12], threshold: 0.9}
  - {name: supermarket, family: supermarket, set: {size: [18, 24]}, path: [5, 20], threshold: 0.9}
  - {name: office, family: office, set: {offices: [4, 8]}, path: [5, 20], threshold: 0.85}
  - {name: house, family: house, set: {bedrooms: [2, 4]}, path: [6, 22], threshold: 0.8}
  - {name: large house, family: house, set: {bedrooms: [5, 6], clutter: [0.6, 1]}, path: [10, 30], threshold: 0.75}
