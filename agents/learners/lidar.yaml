# PPO with a small multilayer perceptron over the goal, the lidar and the memory.
sensors: [lidar, memory]
layers: [128, 128]
num_envs: 256
rollout_steps: 32
batch_size: 1024
epochs: 2
learning_rate: 1.5e-3
gamma: 0.98
gae_lambda: 0.9
entropy: 0.01
threads: 1  # a second one does not speed up a network this small
