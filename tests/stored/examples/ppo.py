"""PPO in one file, on simgen's public API alone, with a reward and a choice of levels of its own.

python examples/ppo.py [STEPS]
"""

import sys
import time

import gymnasium
import numpy as np
import torch
from torch import nn
from torch.distributions import Categorical

import simgen

ENV, OPTIONS = "simgen/PointNav-v0", {"sensors": ("lidar", "memory"), "flatten": True}
SLOTS, HORIZON, EPOCHS, MINIBATCH = 256, 32, 3, 1024
RATE, DISCOUNT, TRACE, CLIP, ENTROPY = 2e-3, 0.97, 0.9, 0.2, 0.01
WORLDS, RETRY = 24, 0.3


def careful_reward(step: simgen.Transition) -> np.ndarray:
    """Progress and arrival, less a price for time and for bumps. Each array has a row for each slot."""
    return step.progress + 2.5 * step.success - 0.01 - 0.05 * step.collided


class Teacher:
    """Favours the worlds that are neither mastered nor hopeless, and has some failed episodes played again."""

    def __init__(self, envs, random):
        self.envs, self.random, self.success = envs, random, np.full(envs.num_worlds, 0.5)

    def note(self, ended, info):
        worlds, won = info["world"][ended], info["is_success"][ended]
        np.add.at(self.success, worlds, 0.02 * (won - self.success[worlds]))
        self.envs.set_world_weights(np.maximum(self.success * (1 - self.success), 0.05))
        # These slots are reset by the next step, so there is still time to say what they will play.
        again = np.flatnonzero(ended)[~won & (self.random.random(len(won)) < RETRY)]
        self.envs.set_next_levels([(info["world"][slot], info["episode"][slot]) for slot in again], slots=again)


class Agent(nn.Module):
    def __init__(self, space, actions):
        super().__init__()
        # Distances go up to kilometres, so what is not already within -1..1 is squeezed by a logarithm.
        self.register_buffer("distances", torch.as_tensor(space.high > 1))
        self.body = nn.Sequential(nn.Linear(space.shape[0], 128), nn.Tanh(), nn.Linear(128, 64), nn.Tanh())
        self.actor, self.critic = nn.Linear(64, actions), nn.Linear(64, 1)
        nn.init.zeros_(self.actor.weight)

    def forward(self, observations):
        features = self.body(torch.where(self.distances, observations.abs().log1p(), observations))
        return Categorical(logits=self.actor(features), validate_args=False), self.critic(features)[..., 0]


def advantages(rewards, values, terminated, truncated):
    """GAE. `values` has one more row than the rest.

    An episode's last step returns its own last observation. So the next value is the right one to fall back on after
    a truncation, and only a termination makes it zero. Either ending cuts the trace.
    """
    errors = rewards + DISCOUNT * values[1:] * ~terminated - values[:-1]
    carries = DISCOUNT * TRACE * ~(terminated | truncated)
    for step in reversed(range(len(errors) - 1)):
        errors[step] += carries[step] * errors[step + 1]
    return errors


@torch.no_grad()
def rollouts(envs, agent, teacher, seed):
    """Yield, for ever, a rollout's training data and whether each episode that ended in it was a success."""
    observations, ended = torch.as_tensor(envs.reset(seed=seed)[0]), np.zeros(envs.num_envs, bool)
    while True:
        rows, wins = [], []
        for _ in range(HORIZON):
            policy, values = agent(observations)
            actions = policy.sample()
            following, rewards, terminated, truncated, info = envs.step(actions.numpy())
            # The step after an ending only resets its slot and ignores the action, so it is not to be learned from.
            outcome = map(torch.as_tensor, (rewards.astype(np.float32), terminated, truncated, ~ended))
            rows.append((observations, actions, policy.log_prob(actions), values, *outcome))
            observations, ended = torch.as_tensor(following), terminated | truncated
            if ended.any():
                teacher.note(ended, info)
                wins.extend(info["is_success"][ended])
        seen, actions, log_odds, values, rewards, terminated, truncated, real = map(
            torch.stack, zip(*rows, strict=True)
        )
        gains = advantages(rewards, torch.vstack([values, agent(observations)[1]]), terminated, truncated)
        yield [column[real] for column in (seen, actions, log_odds, gains, gains + values)], wins


def improve(agent, optimiser, data):
    count = len(data[0])
    for _ in range(EPOCHS):
        for rows in torch.randperm(count).tensor_split(max(1, round(count / MINIBATCH))):
            seen, actions, old_log_odds, gains, returns = (column[rows] for column in data)
            policy, values = agent(seen)
            ratios, gains = (
                (policy.log_prob(actions) - old_log_odds).exp(),
                (gains - gains.mean()) / (gains.std() + 1e-8),
            )
            objective = torch.minimum(ratios * gains, ratios.clamp(1 - CLIP, 1 + CLIP) * gains)
            loss = (0.25 * (values - returns) ** 2 - objective - ENTROPY * policy.entropy()).mean()
            optimiser.zero_grad()
            loss.backward()
            nn.utils.clip_grad_norm_(agent.parameters(), 0.5)
            optimiser.step()


@torch.no_grad()
def success_rate(agent, worlds):
    """Over the first episode of each slot. Counting whichever end first would favour the short ones."""
    envs = gymnasium.make_vec(ENV, SLOTS, pack=worlds, max_steps=200, **OPTIONS)
    observations, playing, wins = envs.reset(seed=0)[0], np.ones(SLOTS, bool), 0
    while playing.any():
        actions = agent(torch.as_tensor(observations))[0].sample()
        observations, _, terminated, truncated, info = envs.step(actions.numpy())
        if (ended := playing & (terminated | truncated)).any():
            playing, wins = playing & ~ended, wins + info["is_success"][ended].sum()
    return wins / SLOTS


def main(steps=819_200, seed=0):
    torch.manual_seed(seed)
    torch.set_num_threads(1)
    print("Building the worlds...", flush=True)
    field = simgen.load_family("obstacle_field")
    trials = (field.attempt(n, {"clutter": n / WORLDS, "traps": n / WORLDS / 2}) for n in range(WORLDS))
    worlds = [trial.world for trial in trials if trial.report.ok]
    unseen, known = worlds[2::4], [world for n, world in enumerate(worlds) if n % 4 != 2]
    envs = gymnasium.make_vec(ENV, SLOTS, pack=known, reward=careful_reward, max_steps=200, **OPTIONS)
    agent = Agent(envs.single_observation_space, envs.single_action_space.n)
    optimiser, teacher = (
        torch.optim.Adam(agent.parameters(), RATE, eps=1e-5),
        Teacher(envs, np.random.default_rng(seed)),
    )
    before, rounds, recent, began = success_rate(agent, unseen), -(-steps // (SLOTS * HORIZON)), [], time.monotonic()
    for done, (data, wins) in zip(range(1, rounds + 1), rollouts(envs, agent, teacher, seed), strict=False):
        optimiser.param_groups[0]["lr"] = RATE * (1 - (done - 1) / rounds)
        improve(agent, optimiser, data)
        recent += wins
        if done % 10 == 0 and recent:
            seconds = time.monotonic() - began
            print(f"{done * SLOTS * HORIZON:>10,} steps {seconds:>4.0f} s   success {np.mean(recent):.0%}", flush=True)
            recent = []
    after = success_rate(agent, unseen)
    print(f"Success in {len(unseen)} unseen worlds: {before:.0%} before training, {after:.0%} after")
    return before, after


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
