"""Exporting a policy: the function that users call."""

import os
import shutil
from pathlib import Path

from simgen.core.errors import InputError
from simgen.core.files.output import OutputFolder, stage_folder
from simgen.core.files.readers import to_data
from simgen.core.files.writers import write_json
from simgen.exports.worlds import FOLDER_KIND, write_manifest
from simgen.learn.lookup import PolicyLike, load_policy
from simgen.learn.pretrained import PretrainedPolicy
from simgen.nav.motion import STEP, TURN
from simgen.nav.oracle import SUCCESS_DISTANCE
from simgen.sim.policy_spec import PolicySpec
from simgen.sim.registry import sensor_class, task_class, uses_camera
from simgen.sim.robot import RobotLike
from simgen.sim.sensors.lidar import lidar_beams

_GRAPH_FILE = "policy.onnx"
_DESCRIPTION_FILE = "policy.json"
_ADAPTER_FOLDER = "navigator"

# The inputs and outputs that are neither the goal, a sensor's reading nor the action.
_DESCRIPTIONS = {
    "hidden": "Zeros at an episode's start, and then the last next_hidden.",
    "cell": "Zeros at an episode's start, and then the last next_cell.",
    "logits": "The logarithm of each action's probability.",
    "mean": "The mean of a normal distribution for each action. Clip what is sampled to -1..1.",
    "spread": "Its standard deviation.",
    "next_hidden": "The recurrent state, for the next step.",
    "next_cell": "The rest of that state.",
}


def export_policy(
    policy: PolicyLike, out: str | os.PathLike[str], *, robot: RobotLike | None = None, force: bool = False
) -> Path:
    """Write a trained network as ONNX, with a description. It needs the extra `onnx`.

    `policy.onnx` holds the network with its normalisation. Its inputs are the observations by name, in their own units,
    for a batch of any size, and with an LSTM also `hidden` and `cell`. Its output `action` is the most likely one. If
    `draws` is true in `policy.json`, the policy was scored as a stochastic one and may get stuck otherwise: sample from
    `logits`, or from `mean` and `spread`. `policy.json` also describes each input and output, and the robot.

    A PointNav policy with no camera also gets the package `navigator/`, which drives a robot with NumPy and
    onnxruntime alone.

    Args:
        policy: A run that was trained with PPO, its path, or "pretrained".
        out: The folder to write.
        robot: The robot whose pretrained policy to export.
        force: Whether to replace an earlier export in `out`.

    Returns:
        The path of the ONNX file.

    Raises:
        InputError: If the policy is not a network, ONNX is not installed, or `out` is in the way.

    Example:
        >>> import simgen
        >>> simgen.export_policy("pretrained", "robot", robot="turtlebot").as_posix()
        'robot/policy.onnx'
    """
    # These import torch.
    from simgen.exports.onnx_graph import OPSET, write_graph
    from simgen.learn.ppo import TrainedPolicy

    loaded = load_policy(policy, robot=robot)
    if isinstance(loaded, PretrainedPolicy):
        loaded = loaded.chosen
    if not isinstance(loaded, TrainedPolicy) or loaded.interface is None:
        raise InputError("Only a network can be exported. Give a run that was trained with PPO, or pretrained.")
    spec = loaded.interface
    with stage_folder(OutputFolder(Path(out), FOLDER_KIND, force=force)) as folder:
        inputs, outputs = write_graph(loaded, spec, folder / _GRAPH_FILE)
        meanings = _describe_tensors(spec)
        beams = lidar_beams(spec.robot.lidar)
        description = {
            "version": 1,
            "opset": OPSET,
            "normalisation": "It is inside the graph. Give each input in the units below, with the batch first.",
            "inputs": {
                name: {"shape": example.shape[1:], "type": example.dtype.name, "meaning": meanings[name]}
                for name, example in inputs.items()
            },
            "outputs": {name: meanings[name] for name in outputs},
            "draws": loaded.preset.draws,
            "success_distance": loaded.trained_with.get("success_distance", SUCCESS_DISTANCE),
            "step": {"metres": STEP, "degrees": TURN},
            "lidar": {"first_angle": beams.first, "spacing": beams.spacing},
            **to_data(spec, exclude={"body"}),
        }
        write_json(folder / _DESCRIPTION_FILE, description)
        files = [_GRAPH_FILE, _DESCRIPTION_FILE]
        if task_class(spec.task).has_point_goal and not uses_camera(spec.sensors):
            adapter = Path(__file__).with_name(_ADAPTER_FOLDER)
            shutil.copytree(adapter, folder / _ADAPTER_FOLDER, ignore=shutil.ignore_patterns("__py*"))
            files.append(_ADAPTER_FOLDER)
        write_manifest(folder, "onnx", files=files)
    return Path(out) / _GRAPH_FILE


def _describe_tensors(spec: PolicySpec) -> dict[str, str]:
    """What each input and output of the graph means."""
    if spec.actions == "continuous":
        action = "fractions, in -1..1, of the drive's speed and of its turn_speed to the left"
    else:
        action = f"0 forward {STEP:g} m, 1 left {TURN:g} degrees, 2 right"
        if spec.stop_action:
            action += ", 3 stop"
    return {
        "goal": task_class(spec.task).goal_description,
        **{name: sensor_class(name).descriptions.get(name, "") for name in spec.sensors},
        "action": f"The most likely action: {action}.",
        **_DESCRIPTIONS,
    }
