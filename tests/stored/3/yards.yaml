edits: 1
environment:
  max_steps: 20
episodes: 3
learner: small.yaml
levels:
- family: yard.py
  path:
  - 1.1
  - 3
  set:
    clutter:
    - 0
    - 1
    size:
    - 6
    - 9
steps: 640
teachers:
  accel: &id001
    delay: 1
    opening: 2
  fixed: *id001
  frontier:
    delay: 1
    floor: 0
    fresh: 0
    opening: 2
  plr: *id001
  random: *id001
  sfl:
    candidates: 3
    delay: 1
    opening: 2
    phases: 1
    repeats: 2
worlds: 3
