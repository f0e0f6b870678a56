# Success on unseen worlds against the number of training worlds. A smaller set is the start of each larger one.
title: The number of training worlds
curriculum: benchmark
suite: validation
seeds: [101, 102, 103]
steps: 1500000
checkpoints: 2
arms:
  1 world: {teacher: random, worlds: 1, settings: {opening: 1}}
  3 worlds: {teacher: random, worlds: 3, settings: {opening: 3}}
  10 worlds: {teacher: random, worlds: 10, settings: {opening: 10}}
  30 worlds: {teacher: random, worlds: 30, settings: {opening: 30}}
  300 worlds: {teacher: random, worlds: 300, settings: {opening: 300}}
