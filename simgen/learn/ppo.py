"""Stable-Baselines3's PPO as a learner, its network as a policy, and the files of its weights.

Importing this module imports torch. Weights are stored as safetensors, because SB3's own files are pickles, which run
code when they are loaded.
"""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

import numpy as np
import safetensors.torch
import torch
from numpy.typing import NDArray
from stable_baselines3 import PPO
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.vec_env import VecEnv, VecTransposeImage

from simgen.core.errors import InputError, SimgenError
from simgen.core.files.checksums import CHECKSUM_KEY, checksum, mismatch_message
from simgen.core.kernel import Floats
from simgen.learn.learner import Learner, get_global_random_state, preserve_random_state, set_global_random_state
from simgen.learn.network import network_space, policy_class_and_kwargs, torch_threads
from simgen.learn.policy import BatchActor, BuiltInPolicy, Policy
from simgen.learn.presets import PpoPreset
from simgen.sim.envs import get_simulator
from simgen.sim.policy_spec import PolicySpec
from simgen.sim.sensors.base import Observations
from simgen.sim.simulator import Simulator

_ADAM_STATE = ("step", "exp_avg", "exp_avg_sq")


class PpoLearner(Learner):
    """PPO, with one rollout and one update in each round. Its learning rate falls linearly to 0 over the budget."""

    def __init__(self, env: VecEnv, preset: PpoPreset, seed: int) -> None:
        super().__init__(env, preset, seed)
        self._preset = preset
        self._spent = 0.0
        self._interface = get_simulator(env).policy_spec
        policy_class, policy_kwargs = policy_class_and_kwargs(self._interface, preset)
        # SB3 would put a colour image's channels first, unless it finds this wrapper there already.
        wrapped = VecTransposeImage(env, skip=True)
        wrapped.observation_space = network_space(self._interface)
        self._random_state = get_global_random_state()
        with self._own_random_state():
            self._ppo = _algorithm(preset)(
                policy_class,
                wrapped,
                learning_rate=lambda _: preset.learning_rate * max(0.0, 1 - self._spent),
                n_steps=preset.rollout_steps,
                batch_size=preset.batch_size,
                n_epochs=preset.epochs,
                gamma=preset.gamma,
                gae_lambda=preset.gae_lambda,
                ent_coef=preset.entropy,
                policy_kwargs=policy_kwargs,
                seed=seed % 2**32,
                device="cpu",
            )
        if self._interface.actions == "continuous":
            self.network.action_net.bias.data[0] = preset.ahead
        # Left alone, SB3 makes a log folder for every call to learn().
        self._ppo.set_logger(Logger(None, []))

    @property
    def network(self) -> Any:
        return self._ppo.policy

    @property
    def is_ruined(self) -> bool:
        return not all(parameter.isfinite().all() for parameter in self.network.parameters())

    @property
    def figures(self) -> dict[str, float]:
        return {name.removeprefix("train/"): value for name, value in self._ppo.logger.name_to_value.items()}

    def train_round(self, spent: float) -> Floats:
        self._spent = spent
        try:
            with self._own_random_state():
                self._ppo.learn(self._preset.steps_per_round, log_interval=10**9, reset_num_timesteps=False)
        except ValueError:
            # torch raises ValueError for a distribution of NaNs. Divergence is reported below.
            if not self.is_ruined:
                raise
        if self.is_ruined:
            raise SimgenError("Training diverged. Lower the preset's learning_rate.")
        # SB3 flattened the buffer environment by environment for its update. Restore (steps, environments).
        return np.asarray(self._ppo.rollout_buffer.advantages).reshape(self._preset.num_envs, -1).T

    def policy(self) -> Policy:
        return TrainedPolicy(self.network, self._preset, self._interface)

    def dump(self, whole: bool) -> bytes:
        return dump_weights(self.network, optimiser=whole)

    def load(self, file: Path) -> None:
        load_weights(self.network, file)

    @contextmanager
    def _own_random_state(self) -> Iterator[None]:
        """SB3 seeds and samples from the global generators. Use this learner's own states within the block."""
        with preserve_random_state(), torch_threads(self._preset.threads):
            set_global_random_state(self._random_state)
            try:
                yield
            finally:
                self._random_state = get_global_random_state()


def _algorithm(preset: PpoPreset) -> Any:
    if not preset.lstm:
        return PPO
    from sb3_contrib import RecurrentPPO

    return RecurrentPPO


class TrainedPolicy(BuiltInPolicy):
    """A network as a policy. It is stochastic, as in training, unless its preset has `draws: false`.

    With an LSTM, each `attach` keeps a hidden state for every environment, which is cleared when an episode begins.
    """

    def __init__(self, network: Any, preset: PpoPreset, interface: PolicySpec) -> None:
        self.network = network
        self.preset = preset
        self.interface = interface

    @classmethod
    def load(cls, weights: Path, preset: PpoPreset, interface: PolicySpec) -> Self:
        policy_class, policy_kwargs = policy_class_and_kwargs(interface, preset)
        with torch.random.fork_rng(devices=[]):
            network = policy_class(
                network_space(interface),
                interface.action_space,
                lr_schedule=lambda _: 0.0,
                ortho_init=False,
                **policy_kwargs,
            )
        load_weights(network, weights)
        return cls(network, preset, interface)

    def _make_actor(self, sim: Simulator, rng: np.random.Generator) -> BatchActor:
        continuous = sim.policy_spec.actions == "continuous"
        zeros = torch.zeros(1, len(sim.states), self.preset.lstm)
        lstm_states = (zeros, zeros)

        def act(observations: Observations) -> NDArray[Any]:
            nonlocal lstm_states
            with torch.no_grad(), torch_threads(1):
                tensors = {key: torch.as_tensor(value) for key, value in observations.items()}
                if self.preset.lstm:
                    episode_starts = torch.as_tensor(sim.states["steps"] == 0).float()
                    output, lstm_states = self.network.get_distribution(tensors, lstm_states, episode_starts)
                else:
                    output = self.network.get_distribution(tensors)
            if self.preset.draws:
                actions = _sample(output.distribution, rng, continuous=continuous)
            else:
                actions = output.mode().numpy()
            return actions.clip(-1, 1) if continuous else actions

        return act


def _sample(distribution: Any, rng: np.random.Generator, *, continuous: bool) -> NDArray[Any]:
    """Sample with NumPy, which leaves torch's global generator, and so any training in progress, alone."""
    if continuous:
        return np.asarray(rng.normal(distribution.mean.numpy(), distribution.stddev.numpy()), dtype=np.float32)
    logits = distribution.logits.numpy()
    # The Gumbel-max trick samples from a categorical distribution.
    return np.asarray((logits + rng.gumbel(size=logits.shape)).argmax(axis=1))


def dump_weights(network: Any, *, optimiser: bool = False) -> bytes:
    """The parameters by name, and if asked Adam's moments and step counts, under `PARAMETER/NAME`."""
    tensors = {name: value.detach() for name, value in network.named_parameters()}
    if optimiser:
        for name, parameter in network.named_parameters():
            state = network.optimizer.state.get(parameter, {})
            tensors |= {f"{name}/{key}": torch.as_tensor(value) for key, value in state.items()}
    _, data = _split_safetensors(safetensors.torch.save(tensors))
    return safetensors.torch.save(tensors, {CHECKSUM_KEY: checksum(data)})


def load_weights(network: Any, path: Path) -> None:
    """Load a file that `dump_weights` produced into a network of the same shape."""
    try:
        content = path.read_bytes()
        stored = safetensors.torch.load(content)
    except (OSError, safetensors.SafetensorError) as error:
        raise InputError(f"Cannot read the policy {path}: {error}. Restore it from a copy.") from None
    metadata, data = _split_safetensors(content)
    if metadata.get(CHECKSUM_KEY) not in (None, checksum(data)):
        raise InputError(mismatch_message(path))

    parameters = dict(network.named_parameters())
    optimised = [name for name in parameters if f"{name}/step" in stored]
    shapes = {name: value.shape for name, value in parameters.items()}
    shapes |= {f"{name}/{key}": () if key == "step" else shapes[name] for name in optimised for key in _ADAM_STATE}
    if {name: value.shape for name, value in stored.items()} != shapes:
        raise InputError(f"{path} is not the network that its run describes. Restore it from a copy.")
    with torch.no_grad():
        for name, parameter in parameters.items():
            parameter.copy_(stored[name])
    for name in optimised:
        state = {key: stored[f"{name}/{key}"].float().clone() for key in _ADAM_STATE}
        network.optimizer.state[parameters[name]] = state


def _split_safetensors(content: bytes) -> tuple[dict[str, str], bytes]:
    """The metadata in a file's header, and the tensors' bytes that follow it."""
    header_end = 8 + int.from_bytes(content[:8], "little")
    return json.loads(content[8:header_end]).get("__metadata__") or {}, content[header_end:]
