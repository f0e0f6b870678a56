# `guided` for the Jackal's continuous drive. A collision ends its episode, as in the BARN benchmark.
sensors: [lidar, route, velocity, ways]
environment: {robot: jackal, actions: continuous, end_on_collision: true, progress_reward: 0.4, step_penalty: 0.005, collision_penalty: 7}
layers: [128, 128]
steps: 4000000
num_envs: 128
rollout_steps: 64
batch_size: 1024
epochs: 3
learning_rate: 1.0e-3
gamma: 0.99
gae_lambda: 0.9
entropy: 0
spread: 0.3
draws: false
