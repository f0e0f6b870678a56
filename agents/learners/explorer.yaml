# PPO for long detours. Geodesic progress would punish it for looking down the wrong corridor, so it is rewarded only
# for arriving, and a little for new ground.
sensors: [ways, velocity]
environment: {progress_reward: 0, novelty_reward: 0.03, success_reward: 5}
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
