# Each level alone, on the validation suite. The best is level 3, which is the arm `fixed` of `teachers`.
title: The best single level
curriculum: benchmark
suite: validation
seeds: [1]
checkpoints: 1
compare: 3 dead ends
arms:
  0 open ground: {teacher: fixed, settings: {level: 0}}
  1 obstacles: {teacher: fixed, settings: {level: 1}}
  2 long walls: {teacher: fixed, settings: {level: 2}}
  3 dead ends: {teacher: fixed, settings: {level: 3}}
  4 three rooms: {teacher: fixed, settings: {level: 4}}
  5 flat: {teacher: fixed, settings: {level: 5}}
  6 house: {teacher: fixed, settings: {level: 6}}
  7 maze: {teacher: fixed, settings: {level: 7}}
