sensors: [ways, velocity]
layers: [128, 128]
steps: 3000000
num_envs: 256
rollout_steps: 32
batch_size: 1024
epochs: 2
learning_rate: 1.5e-3
gamma: 0.99
gae_lambda: 0.95
entropy: 0.01
environment: {progress_reward: 0.5, novelty_reward: 0.2, success_reward: 5}
