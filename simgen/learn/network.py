"""The navigator's network. Its input scaling is fixed, so a policy has no running statistics to store."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise
from typing import Any

import torch
from gymnasium import spaces
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor


class Trunk(BaseFeaturesExtractor):
    """The layers that actor and critic share."""

    def __init__(self, observation_space: spaces.Dict, layers: Sequence[int]) -> None:
        super().__init__(observation_space, layers[-1])
        sizes = {name: math.prod(space.shape or ()) for name, space in observation_space.spaces.items()}
        widths = [sum(sizes.values()) + 1, *layers]
        stack = [part for pair in pairwise(widths) for part in (torch.nn.Linear(*pair), torch.nn.ReLU())]
        self.layers = torch.nn.Sequential(*stack)

    def forward(self, observations: dict[str, torch.Tensor]) -> torch.Tensor:
        distance, bearing = observations["goal"][:, :1], observations["goal"][:, 1:]
        inputs = [distance.clamp(max=20) / 5 - 1, 2 / (1 + distance), 3 * bearing]
        if "lidar" in observations:
            # Nearness, so that centimetres matter close by and not far off.
            inputs.append(1 / (0.25 + observations["lidar"]) - 0.6)
        if "memory" in observations:
            inputs.append(observations["memory"])
        features: torch.Tensor = self.layers(torch.cat(inputs, dim=1))
        return features


@contextmanager
def torch_threads(count: int) -> Iterator[None]:
    """A fixed number of threads makes a seeded run the same on any number of cores."""
    before = torch.get_num_threads()
    torch.set_num_threads(count)
    try:
        yield
    finally:
        torch.set_num_threads(before)


def policy_arguments(layers: Sequence[int]) -> dict[str, Any]:
    """The keyword arguments of SB3's `MultiInputActorCriticPolicy` for this network."""
    return {
        "features_extractor_class": Trunk,
        "features_extractor_kwargs": {"layers": layers},
        "net_arch": [],
        "optimizer_kwargs": {"eps": 1e-5, "fused": True},
    }
