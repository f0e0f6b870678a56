batch_size: 32
bearings: 0
camera: null
convolutions:
- channels: 16
  patch: 4
- channels: 32
  patch: 2
entropy: 0.01
environment:
  novelty_reward: 0.03
  progress_reward: 0
  success_reward: 5
epochs: 2
gae_lambda: 0.95
gamma: 0.99
kind: ppo
layers:
- 8
learning_rate: 0.0015
lstm: 0
num_envs: 8
rollout_steps: 8
sensors:
- ways
- velocity
steps: 3000000
threads: 1
