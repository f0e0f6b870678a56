# The seven teachers, on the test suite. Its seeds were not used in tuning.
title: Seven teachers
curriculum: benchmark
suite: test
seeds: [101, 102, 103, 104, 105]
checkpoints: 3
compare: frontier
arms:
  fixed: {teacher: fixed}
  fixed, reference: {teacher: fixed, curriculum: reference, settings: {opening: 100}}
  random: {teacher: random}
  ladder: {teacher: ladder}
  plr: {teacher: plr}
  accel: {teacher: accel}
  sfl: {teacher: sfl}
  frontier: {teacher: frontier}
learner: explorer
steps: 3000000
worlds: 100
