"""PPO in one file, on simgen's public API alone, with a custom reward and level sampling.

python examples/ppo.py [STEPS]
"""

import math
import sys
import time

import gymnasium
import numpy as np
import torch
from torch import nn
from torch.distributions import Categorical

import simgen

ENV = "simgen/PointNav-v0"
OPTIONS = {"sensors": ("lidar", "memory"), "flatten": True}
NUM_WORLDS = 24
NUM_ENVS = 256
ROLLOUT_STEPS = 32
EPOCHS = 3
MINIBATCH_SIZE = 1024
LEARNING_RATE = 2e-3
GAMMA = 0.97
GAE_LAMBDA = 0.9
CLIP_RANGE = 0.2
ENTROPY_COEF = 0.01
RETRY_PROBABILITY = 0.3


def careful_reward(step: simgen.Transition) -> np.ndarray:
    """Progress and arrival, less a penalty for time and for collisions. Each array has a row for each environment."""
    return step.progress + 2.5 * step.success - 0.01 - 0.05 * step.collided


class Teacher:
    """Favours the worlds that are neither mastered nor hopeless, and has some failed episodes played again."""

    def __init__(self, envs, rng):
        self.envs = envs
        self.rng = rng
        self.success = np.full(envs.num_worlds, 0.5)

    def observe(self, ended, info):
        worlds = info["world"][ended]
        succeeded = info["is_success"][ended]
        np.add.at(self.success, worlds, 0.02 * (succeeded - self.success[worlds]))
        self.envs.set_world_weights(np.maximum(self.success * (1 - self.success), 0.05))
        # These environments are reset by the next step, so there is still time to say what they will play.
        retries = np.flatnonzero(ended)[~succeeded & (self.rng.random(len(succeeded)) < RETRY_PROBABILITY)]
        self.envs.set_next_levels([(info["world"][i], info["episode_index"][i]) for i in retries], slots=retries)


class Agent(nn.Module):
    def __init__(self, observation_space, num_actions):
        super().__init__()
        # Distances go up to kilometres, so any input that is not already within -1..1 is log-scaled.
        self.register_buffer("is_distance", torch.as_tensor(observation_space.high > 1))
        self.body = nn.Sequential(nn.Linear(observation_space.shape[0], 128), nn.Tanh(), nn.Linear(128, 64), nn.Tanh())
        self.actor = nn.Linear(64, num_actions)
        self.critic = nn.Linear(64, 1)
        nn.init.zeros_(self.actor.weight)

    def forward(self, observations):
        features = self.body(torch.where(self.is_distance, observations.abs().log1p(), observations))
        return Categorical(logits=self.actor(features), validate_args=False), self.critic(features)[..., 0]


def compute_gae(rewards, values, terminated, truncated):
    """Generalised advantage estimation. `values` has one more row than the rest.

    An episode's last step returns its own last observation. So the next value is the right one to bootstrap from after
    a truncation, and only a termination makes it zero. Either ending cuts the trace.
    """
    advantages = rewards + GAMMA * values[1:] * ~terminated - values[:-1]
    decay = GAMMA * GAE_LAMBDA * ~(terminated | truncated)
    for step in reversed(range(len(advantages) - 1)):
        advantages[step] += decay[step] * advantages[step + 1]
    return advantages


@torch.no_grad()
def collect_rollouts(envs, agent, teacher, seed):
    """Yield, for ever, a rollout's training data and whether each episode that ended in it was a success."""
    observations = torch.as_tensor(envs.reset(seed=seed)[0])
    ended = np.zeros(envs.num_envs, bool)
    while True:
        rows = []
        successes = []
        for _ in range(ROLLOUT_STEPS):
            policy, values = agent(observations)
            actions = policy.sample()
            next_observations, rewards, terminated, truncated, info = envs.step(actions.numpy())
            # The step after an ending only resets its environment and ignores the action, so it is not learned from.
            outcome = map(torch.as_tensor, (rewards.astype(np.float32), terminated, truncated, ~ended))
            rows.append((observations, actions, policy.log_prob(actions), values, *outcome))
            observations = torch.as_tensor(next_observations)
            ended = terminated | truncated
            if ended.any():
                teacher.observe(ended, info)
                successes.extend(info["is_success"][ended])
        columns = map(torch.stack, zip(*rows, strict=True))
        inputs, actions, log_probs, values, rewards, terminated, truncated, is_valid = columns
        _, last_values = agent(observations)
        advantages = compute_gae(rewards, torch.vstack([values, last_values]), terminated, truncated)
        yield [column[is_valid] for column in (inputs, actions, log_probs, advantages, advantages + values)], successes


def update(agent, optimiser, data):
    count = len(data[0])
    for _ in range(EPOCHS):
        for rows in torch.randperm(count).tensor_split(max(1, round(count / MINIBATCH_SIZE))):
            observations, actions, old_log_probs, advantages, returns = (column[rows] for column in data)
            policy, values = agent(observations)
            ratios = (policy.log_prob(actions) - old_log_probs).exp()
            advantages = (advantages - advantages.mean()) / (advantages.std() + 1e-8)
            objective = torch.minimum(ratios * advantages, ratios.clamp(1 - CLIP_RANGE, 1 + CLIP_RANGE) * advantages)
            loss = (0.25 * (values - returns) ** 2 - objective - ENTROPY_COEF * policy.entropy()).mean()
            optimiser.zero_grad()
            loss.backward()
            nn.utils.clip_grad_norm_(agent.parameters(), 0.5)
            optimiser.step()


@torch.no_grad()
def success_rate(agent, worlds):
    """The success rate over each environment's first episode. Counting the first to end would favour short episodes."""
    envs = gymnasium.make_vec(ENV, NUM_ENVS, pack=worlds, max_steps=200, **OPTIONS)
    observations, _ = envs.reset(seed=0)
    playing = np.ones(NUM_ENVS, bool)
    successes = 0
    while playing.any():
        policy, _ = agent(torch.as_tensor(observations))
        observations, _, terminated, truncated, info = envs.step(policy.sample().numpy())
        ended = playing & (terminated | truncated)
        if ended.any():
            successes += info["is_success"][ended].sum()
            playing &= ~ended
    return successes / NUM_ENVS


def main(steps=819_200, seed=0):
    torch.manual_seed(seed)
    torch.set_num_threads(1)
    print("Building the worlds...", flush=True)
    field = simgen.load_family("obstacle_field")
    trials = (field.attempt(n, {"clutter": n / NUM_WORLDS, "traps": n / NUM_WORLDS / 2}) for n in range(NUM_WORLDS))
    worlds = [trial.world for trial in trials if trial.report.ok]
    test_worlds = worlds[2::4]
    train_worlds = [world for n, world in enumerate(worlds) if n % 4 != 2]

    envs = gymnasium.make_vec(ENV, NUM_ENVS, pack=train_worlds, reward=careful_reward, max_steps=200, **OPTIONS)
    agent = Agent(envs.single_observation_space, envs.single_action_space.n)
    optimiser = torch.optim.Adam(agent.parameters(), LEARNING_RATE, eps=1e-5)
    rollouts = collect_rollouts(envs, agent, Teacher(envs, np.random.default_rng(seed)), seed)
    before = success_rate(agent, test_worlds)

    rounds = math.ceil(steps / (NUM_ENVS * ROLLOUT_STEPS))
    recent = []
    began = time.monotonic()
    for done in range(1, rounds + 1):
        data, successes = next(rollouts)
        optimiser.param_groups[0]["lr"] = LEARNING_RATE * (1 - (done - 1) / rounds)
        update(agent, optimiser, data)
        recent += successes
        if done % 10 == 0 and recent:
            taken = done * NUM_ENVS * ROLLOUT_STEPS
            print(f"{taken:>10,} steps {time.monotonic() - began:>4.0f} s   success {np.mean(recent):.0%}", flush=True)
            recent = []
    after = success_rate(agent, test_worlds)
    print(f"Success in {len(test_worlds)} unseen worlds: {before:.0%} before training, {after:.0%} after")
    return before, after


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
