# Eight levels that differ in structure: open ground, convex obstacles, long walls, dead ends,
# then rooms and doors, more of them, a corridor, and a maze.
worlds: 192    # in the whole run
episodes: 40   # sampled in each world
steps: 2000000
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
