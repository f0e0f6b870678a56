# PPO that is shown the way which its own map suggests, and learns how to drive it and when to doubt it.
sensors: [lidar, route, velocity]
environment: {collision_penalty: 0.2}
layers: [128, 128]
steps: 5000000
num_envs: 128
rollout_steps: 64
batch_size: 1024
epochs: 3
learning_rate: 1.0e-3
gamma: 0.98
gae_lambda: 0.9
entropy: 0.005
