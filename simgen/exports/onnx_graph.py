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
_LSTM_STATE = ("hidden", "cell")


class _Actor(torch.nn.Module):
    """A policy's actor: from raw observations, in the order of `names`, to the mode and its distribution."""

    def __init__(self, policy: TrainedPolicy, names: list[str]) -> None:
        super().__init__()
        self.network = policy.network
        self._names = names
        self._recurrent = bool(policy.preset.lstm)

    def forward(self, *inputs: torch.Tensor) -> tuple[torch.Tensor, ...]:
        network = self.network
        observations = {name: value.float() for name, value in zip(self._names, inputs, strict=False)}
        features = network.features_extractor(observations)
        state = ()
        if self._recurrent:
            state = _lstm_step(network.lstm_actor, features, *inputs[-2:])
            features = torch.cat([features, state[0]], dim=1)
        logits_or_mean = network.action_net(features)
        if not hasattr(network, "log_std"):
            return logits_or_mean.argmax(dim=1), logits_or_mean.log_softmax(dim=1), *state
        return logits_or_mean.clamp(-1, 1), logits_or_mean, network.log_std.exp().expand_as(logits_or_mean), *state


def _lstm_step(lstm: Any, features: torch.Tensor, hidden: torch.Tensor, cell: torch.Tensor) -> Any:
    """One step of an LSTM, written out so that its state has the batch first. Returns the hidden and cell states."""
    gates = features @ lstm.weight_ih_l0.T + hidden @ lstm.weight_hh_l0.T + lstm.bias_ih_l0 + lstm.bias_hh_l0
    input_gate, forget_gate, candidate, output_gate = gates.chunk(4, dim=1)
    cell = forget_gate.sigmoid() * cell + input_gate.sigmoid() * candidate.tanh()
    return output_gate.sigmoid() * cell.tanh(), cell


def write_graph(policy: TrainedPolicy, spec: PolicySpec, path: Path) -> tuple[dict[str, np.ndarray], list[str]]:
    """Write the ONNX file. Returns an example of each input, for a batch of one, and the names of the outputs."""
    if not all(map(importlib.util.find_spec, ("onnx", "onnxscript"))):
        raise InputError('ONNX is not installed. In simgen\'s checkout, run: pip install ".[onnx]"')
    spaces = network_space(spec).spaces
    # With a batch of one, the exporter would take that size as fixed.
    examples = {name: np.zeros((2, *(space.shape or ())), space.dtype) for name, space in spaces.items()}
    outputs = ["action", "mean", "spread"] if spec.actions == "continuous" else ["action", "logits"]
    if policy.preset.lstm:
        examples |= {name: np.zeros((2, policy.preset.lstm), np.float32) for name in _LSTM_STATE}
        outputs += [f"next_{name}" for name in _LSTM_STATE]
    batch = torch.export.Dim("batch")
    with _quiet_exporter(), torch.no_grad(), torch_threads(1):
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
def _quiet_exporter() -> Iterator[None]:
    """Silence the exporter, which reports on libraries that it does not need, and on its own deprecated parts."""
    logger = logging.getLogger("torch.onnx")
    level = logger.level
    logger.setLevel(logging.ERROR)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            yield
    finally:
        logger.setLevel(level)
