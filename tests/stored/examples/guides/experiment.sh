cat > mazes.yaml <<'END'
steps: 150000
worlds: 24
episodes: 20
levels:
  - {name: field, family: obstacle_field, path: [3, 10]}
  - {name: maze, family: maze, set: {width: [8, 12], loops: [0, 0.4]}, path: [3, 20]}
END
simgen coevolve mazes.yaml --out runs/mazes
simgen info runs/mazes/archive

cat > held-out.yaml <<'END'
seed: 2027
worlds: 4
episodes: 10
groups:
  - {name: field, family: obstacle_field, path: [3, 10]}
  - {name: maze, family: maze, path: [5, 20]}
END
cat > study.yaml <<'END'
curriculum: mazes.yaml
suite: held-out.yaml
seeds: [1, 2]
compare: frontier
arms:
  random: {teacher: random}
  frontier: {teacher: frontier}
END
simgen experiment study.yaml --out studies/mazes
