# Finding an object of a named category with a camera, in one room and then in whole homes.
task: ObjectNav
learner: objectnav
worlds: 64
edits: 1
space:
  - {family: flat, set: {bedrooms: [0, 3], clutter: [0, 1]}}
  - {family: house, set: {bedrooms: [1, 3], clutter: [0, 1]}}
levels:
  - {name: room, request: a living room, threshold: 0.7}
  - {name: studio, family: flat, set: {bedrooms: 0}, threshold: 0.6}
  - {name: flat, family: flat, set: {bedrooms: [1, 2]}, threshold: 0.5}
  - {name: house, family: house, set: {bedrooms: [2, 3]}, threshold: 0.4}
