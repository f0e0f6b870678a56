"""A trained network as an ONNX graph. Importing this module imports torch."""

import importlib.util
import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import torch

from simgen.core.errors import InputError
from simgen.learn.network import network_space, torch_threads
from simgen.learn.ppo import TrainedPolicy
from simgen.sim.policy_spec import PolicySpec

OPSET = 18
STATE = ("hidden", "cell")


class _Actor(torch.nn.Module):
    """From raw observations, in the order of `names`, to the most likely action and what it is drawn from."""

    def __init__(self, policy: TrainedPolicy, names: list[str]) -> None:
        super().__init__()
        self.network, self._names, self._recurrent = policy.network, names, bool(policy.preset.lstm)

    def forward(self, *inputs: torch.Tensor) -> tuple[torch.Tensor, ...]:
        network, state = self.network, ()
        given = zip(self._names, inputs, strict=False)
        features = network.features_extractor({name: value.float() for name, value in given})
        if self._recurrent:
            state = _recalled(network.lstm_actor, features, *inputs[-2:])
            features = torch.cat([features, state[0]], dim=1)
        scores = network.action_net(features)
        if not hasattr(network, "log_std"):
            return scores.argmax(dim=1), scores.log_softmax(dim=1), *state
        return scores.clamp(-1, 1), scores, network.log_std.exp().expand_as(scores), *state


def _recalled(lstm: Any, features: torch.Tensor, hidden: torch.Tensor, cell: torch.Tensor) -> Any:
    """One step, written out, so that the state has the batch first."""
    gates = features @ lstm.weight_ih_l0.T + hidden @ lstm.weight_hh_l0.T + lstm.bias_ih_l0 + lstm.bias_hh_l0
    enter, keep, new, leave = gates.chunk(4, dim=1)
    cell = keep.sigmoid() * cell + enter.sigmoid() * new.tanh()
    return leave.sigmoid() * cell.tanh(), cell


def write_graph(policy: TrainedPolicy, interface: PolicySpec, path: Path) -> tuple[dict[str, np.ndarray], list[str]]:
    """Gives an example of each input, for a batch of one, and the names of the outputs."""
    if not all(map(importlib.util.find_spec, ("onnx", "onnxscript"))):
        raise InputError('ONNX is not installed. In simgen\'s checkout, run: pip install ".[onnx]"')
    spaces, lstm = network_space(interface).spaces, policy.preset.lstm
    examples = {name: np.zeros((2, *(space.shape or ())), space.dtype) for name, space in spaces.items()}
    examples |= {name: np.zeros((2, lstm), np.float32) for name in STATE if lstm}
    outputs = ["action", *(("mean", "spread") if interface.actions == "continuous" else ("logits",))]
    outputs += [f"next_{name}" for name in STATE if lstm]
    batch = torch.export.Dim("batch")
    with _quietly(), torch.no_grad(), torch_threads(1):
        program = torch.onnx.export(
            _Actor(policy, list(spaces)).eval(),
            tuple(map(torch.as_tensor, examples.values())),
            input_names=list(examples),
            output_names=outputs,
            dynamic_shapes=(tuple({0: batch} for _ in examples),),
            opset_version=OPSET,
            dynamo=True,
            verbose=False,
        )
        assert program is not None
        # The exporter notes on each node the paths of the source files that it came from.
        for node in program.model.graph.all_nodes():
            node.metadata_props.clear()
        program.save(path, external_data=False)
    return {name: example[:1] for name, example in examples.items()}, outputs


@contextmanager
def _quietly() -> Iterator[None]:
    """The exporter reports on libraries that it does not need, and on its own deprecated parts."""
    logger = logging.getLogger("torch.onnx")
    level = logger.level
    logger.setLevel(logging.ERROR)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            yield
    finally:
        logger.setLevel(level)
