"""A network and its optimiser as safetensors. SB3's own files are pickles, which run code when they are loaded."""

import json
from pathlib import Path
from typing import Any

import safetensors.torch
import torch

from simgen.errors import InputError
from simgen.files.checksums import CHECKSUM_KEY, checksum, mismatch_message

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
