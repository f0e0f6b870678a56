"""A network and its optimiser as safetensors. SB3's own files are pickles, which run code when they are loaded.

A trained network as a policy. Importing this module imports torch.

Stable-Baselines3's PPO, trained a round at a time so that a teacher can act in between.
"""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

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
from simgen.learn.learner import Learner
from simgen.learn.network import network_space, policy_class_and_kwargs, torch_threads
from simgen.learn.policy import BatchActor, BuiltInPolicy, Policy
from simgen.learn.presets import PpoPreset
from simgen.learn.random_state import global_random_state, restoring_random_state, set_global_random_state
from simgen.sim.envs import get_simulator
from simgen.sim.policy_spec import PolicySpec
from simgen.sim.sensors.base import Observations
from simgen.sim.simulator import Simulator

_ADAM = ("step", "exp_avg", "exp_avg_sq")


def dump_weights(network: Any, *, optimiser: bool = False) -> bytes:
    """The parameters by name, and if asked Adam's moments and step counts, under `PARAMETER/NAME`."""
    tensors = {name: value.detach() for name, value in network.named_parameters()}
    if optimiser:
        for name, parameter in network.named_parameters():
            state = network.optimizer.state.get(parameter, {})
            tensors |= {f"{name}/{key}": torch.as_tensor(value) for key, value in state.items()}
    return safetensors.torch.save(tensors, {CHECKSUM_KEY: checksum(_parts(safetensors.torch.save(tensors))[1])})


def _parts(content: bytes) -> tuple[dict[str, str], bytes]:
    """The notes in a file's header, and the numbers that follow it."""
    end = 8 + int.from_bytes(content[:8], "little")
    return json.loads(content[8:end]).get("__metadata__") or {}, content[end:]


def load_weights(network: Any, path: Path) -> None:
    """Put what `dump_weights` gave back into a network of the same shape."""
    try:
        stored = safetensors.torch.load(content := path.read_bytes())
    except (OSError, safetensors.SafetensorError) as error:
        raise InputError(f"Cannot read the policy {path}: {error}. Restore it from a copy.") from None
    notes, numbers = _parts(content)
    if notes.get(CHECKSUM_KEY) not in (None, checksum(numbers)):
        raise InputError(mismatch_message(path))
    parameters = dict(network.named_parameters())
    stepped = [name for name in parameters if f"{name}/step" in stored]
    shapes = {name: value.shape for name, value in parameters.items()}
    shapes |= {f"{name}/{key}": () if key == "step" else shapes[name] for name in stepped for key in _ADAM}
    if {name: value.shape for name, value in stored.items()} != shapes:
        raise InputError(f"{path} is not the network that its run describes. Restore it from a copy.")
    with torch.no_grad():
        for name, parameter in parameters.items():
            parameter.copy_(stored[name])
    for name in stepped:
        network.optimizer.state[parameters[name]] = {key: stored[f"{name}/{key}"].float().clone() for key in _ADAM}


class TrainedPolicy(BuiltInPolicy):
    """It draws each action from the network's distribution, as it did in training, unless its preset says not to.

    Each attachment of a recurrent one has a state for every slot, which is cleared when the slot's episode begins.
    """

    def __init__(self, network: Any, preset: PpoPreset, interface: PolicySpec) -> None:
        self.interface, self.preset, self.network = interface, preset, network

    @classmethod
    def stored(cls, weights: Path, preset: PpoPreset, interface: PolicySpec) -> "TrainedPolicy":
        kind, arguments = policy_class_and_kwargs(interface, preset)
        with torch.random.fork_rng(devices=[]):
            spaces = network_space(interface), interface.action_space
            network = kind(*spaces, lambda _: 0.0, ortho_init=False, **arguments)
        load_weights(network, weights)
        return cls(network, preset, interface)

    def _driver(self, sim: Simulator, rng: np.random.Generator) -> BatchActor:
        state = (torch.zeros(1, len(sim.states), self.preset.lstm),) * 2

        def drive(observations: Observations) -> NDArray[Any]:
            nonlocal state
            with torch.no_grad(), torch_threads(1):
                tensors = {key: torch.as_tensor(value) for key, value in observations.items()}
                if self.preset.lstm:
                    begins = torch.as_tensor(sim.states["steps"] == 0).float()
                    choice, state = self.network.get_distribution(tensors, state, begins)
                else:
                    choice = self.network.get_distribution(tensors)
            distribution = choice.distribution
            if not self.preset.draws:
                best = choice.mode().numpy()
                return np.asarray(best.clip(-1, 1) if sim.interface.actions == "continuous" else best)
            # Drawing with NumPy leaves torch's global generator, and so any training in progress, alone.
            if sim.interface.actions == "continuous":
                drawn = rng.normal(distribution.mean.numpy(), distribution.stddev.numpy())
                return np.asarray(drawn, dtype=np.float32).clip(-1, 1)
            logits = distribution.logits.numpy()
            return np.asarray((logits + rng.gumbel(size=logits.shape)).argmax(axis=1))

        return drive


class PpoLearner(Learner):
    """Its learning rate falls to nothing as the budget is spent."""

    def __init__(self, env: VecEnv, preset: PpoPreset, seed: int) -> None:
        super().__init__(env, preset, seed)
        self._preset, self._spent = preset, 0.0
        self._interface = interface = get_simulator(env).interface
        network, arguments = policy_class_and_kwargs(interface, preset)
        # SB3 would put a colour picture's channels first, unless it finds this wrapper there already.
        shown = VecTransposeImage(env, skip=True)
        shown.observation_space = network_space(interface)
        self._random_state = global_random_state()
        with self._isolated():
            self._ppo = _algorithm(preset)(
                network,
                shown,
                learning_rate=lambda _: preset.learning_rate * max(0.0, 1 - self._spent),
                n_steps=preset.rollout_steps,
                batch_size=preset.batch_size,
                n_epochs=preset.epochs,
                gamma=preset.gamma,
                gae_lambda=preset.gae_lambda,
                ent_coef=preset.entropy,
                policy_kwargs=arguments,
                seed=seed % 2**32,
                device="cpu",
            )
        if interface.actions == "continuous":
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
        """One rollout and one update."""
        self._spent, steps = spent, self._preset.steps_per_round
        try:
            with self._isolated():
                self._ppo.learn(steps, log_interval=10**9, reset_num_timesteps=False)
        except ValueError:
            if not self.is_ruined:
                raise
        if self.is_ruined:
            raise SimgenError("Training diverged. Lower the preset's learning_rate.")
        # For its update, SB3 has laid each slot's steps end to end.
        return np.asarray(self._ppo.rollout_buffer.advantages).reshape(self._preset.num_envs, -1).T

    def policy(self) -> Policy:
        return TrainedPolicy(self.network, self._preset, self._interface)

    def dump(self, whole: bool) -> bytes:
        return dump_weights(self.network, optimiser=whole)

    def load(self, file: Path) -> None:
        load_weights(self.network, file)

    @contextmanager
    def _isolated(self) -> Iterator[None]:
        """SB3 seeds and draws from the global generators. Lend it ones of its own, and hand the caller's back."""
        with restoring_random_state(), torch_threads(self._preset.threads):
            set_global_random_state(self._random_state)
            try:
                yield
            finally:
                self._random_state = global_random_state()


def _algorithm(preset: PpoPreset) -> Any:
    if not preset.lstm:
        return PPO
    from sb3_contrib import RecurrentPPO

    return RecurrentPPO
