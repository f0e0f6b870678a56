# `teachers` at a fraction of the size, on the validation suite. It shows how fast each starts, and not where it ends.
title: Seven teachers, quickly
curriculum: benchmark
suite: validation
seeds: [1, 2]
steps: 700000
worlds: 24
checkpoints: 2
compare: frontier
arms:
  fixed: {teacher: fixed}
  random: {teacher: random}
  ladder: {teacher: ladder}
  plr: {teacher: plr}
  accel: {teacher: accel, settings: {opening: 10}}
  sfl: {teacher: sfl, settings: {phases: 2, candidates: 60, buffer: 15}}
  frontier: {teacher: frontier, settings: {opening: 10}}
