# A language model that keeps a list of rules. Name it with --learner-model. For a vision model, add rgb to the sensors.
kind: rules
sensors: [lidar]
environment: {max_steps: 150}  # each move is a call, so a lost episode must end soon
steps: 20000
num_envs: 4
rollout_steps: 100
stride: 4             # steps forward in each move
most_rules: 30
rules_per_failure: 3
patience: 20          # episodes after which an unused rule is dropped
