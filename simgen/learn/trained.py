"""A trained network as a policy. Importing this module imports torch."""

from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from simgen.learn.network import network_space, policy_class_and_kwargs, torch_threads
from simgen.learn.policy import BatchActor, BuiltInPolicy
from simgen.learn.preset import PpoPreset
from simgen.learn.weights import load_weights
from simgen.sim.interface import PolicySpec
from simgen.sim.sensor import Observations
from simgen.sim.simulator import Simulator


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
