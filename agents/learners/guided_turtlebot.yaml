# `guided` for the TurtleBot's continuous drive. A step covers 2 cm at most, so progress is rewarded more highly.
sensors: [lidar, route, velocity, ways]
environment: {robot: turtlebot, actions: continuous, progress_reward: 3, end_on_collision: true, collision_penalty: 6, max_steps: 2500}
layers: [128, 128]
steps: 3000000
num_envs: 64
rollout_steps: 128
batch_size: 1024
epochs: 3
learning_rate: 1.0e-3
gamma: 0.985
gae_lambda: 0.9
entropy: 0
ahead: 0.7  # with a lidar that sees all round, it might as well learn to drive backwards
spread: 0.4
draws: false
