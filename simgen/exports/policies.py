"""Exporting a policy: the function that users call."""

import os
import shutil
from pathlib import Path

from simgen.core.errors import InputError
from simgen.core.files.output import OutputFolder, stage_folder
from simgen.core.files.readers import to_data
from simgen.core.files.writers import write_json
from simgen.exports.manifest import KIND, write_head
from simgen.learn.lookup import PolicyLike, load_policy
from simgen.learn.pretrained import PretrainedPolicy
from simgen.nav.motion import STEP, TURN
from simgen.nav.oracle import SUCCESS_DISTANCE
from simgen.sim.policy_spec import PolicySpec
from simgen.sim.registry import CAMERA_SENSORS
from simgen.sim.robot import RobotLike
from simgen.sim.sensors.lidar import lidar_beams
from simgen.sim.sensors.route import WAYPOINT_CELLS

GRAPH, DESCRIPTION, ADAPTER = "policy.onnx", "policy.json", "navigator"

_MEANINGS = {
    "goal": "The straight-line distance in metres, and the cosine and sine of the bearing, counter-clockwise.",
    "lidar": "Metres, counter-clockwise from lidar.first_angle, lidar.spacing apart. No return is the lidar's range.",
    "memory": "Three grids of 7 x 7 round the robot: near visits, far visits and lidar hits.",
    "ways": "For 24 headings: how far the body could drive, then three measures of how worn that ground is.",
    "route": f"Metres ahead and to the left of the points {WAYPOINT_CELLS} cells along the mapped way, then its length.",
    "velocity": "The last step's distance and turn, as shares of the most that a step can make.",
    "odometry": "Metres ahead of and to the left of the start pose, and the cosine and sine of the turn from it.",
    "rgb": "Rows from the top, columns from the left, and red, green and blue from 0 to 255.",
    "depth": "Metres along the optical axis, cut off at the camera's range.",
    "semantic": "The category id of each pixel.",
    "hidden": "Zeros at an episode's start, and then the last next_hidden.",
    "cell": "Zeros at an episode's start, and then the last next_cell.",
    "logits": "The logarithm of each action's probability.",
    "mean": "The mean of a normal distribution for each action. Clip what is drawn to -1..1.",
    "spread": "Its standard deviation.",
    "next_hidden": "The recurrent state, for the next step.",
    "next_cell": "The rest of that state.",
}


def export_policy(
    policy: PolicyLike, out: str | os.PathLike[str], *, robot: RobotLike | None = None, force: bool = False
) -> Path:
    """Write a run's policy, or `pretrained` for a `robot`, as ONNX with a description. Gives the ONNX file.

    A lidar policy also gets `navigator/`, which drives a robot with NumPy and onnxruntime alone.
    """
    from simgen.exports.onnx_graph import OPSET, write_graph
    from simgen.learn.ppo import TrainedPolicy

    loaded = load_policy(policy, robot=robot)
    loaded = loaded.chosen if isinstance(loaded, PretrainedPolicy) else loaded
    if not isinstance(loaded, TrainedPolicy) or (interface := loaded.interface) is None:
        raise InputError("Only a network can be exported. Give a run that was trained with PPO, or pretrained.")
    with stage_folder(OutputFolder(Path(out), KIND, force)) as folder:
        inputs, outputs = write_graph(loaded, interface, folder / GRAPH)
        meanings = _MEANINGS | _own_meanings(interface)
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
            "lidar": {"first_angle": (fan := lidar_beams(interface.robot.lidar)).first, "spacing": fan.spacing},
            **to_data(interface, exclude={"body"}),
        }
        write_json(folder / DESCRIPTION, description)
        files = [GRAPH, DESCRIPTION]
        if interface.task == "PointNav" and not set(interface.sensors) & set(CAMERA_SENSORS):
            shutil.copytree(Path(__file__).with_name(ADAPTER), folder / ADAPTER, ignore=shutil.ignore_patterns("__py*"))
            files.append(ADAPTER)
        write_head(folder, "onnx", files=files)
    return Path(out) / GRAPH


def _own_meanings(interface: PolicySpec) -> dict[str, str]:
    moves = f"0 forward {STEP:g} m, 1 left {TURN:g} degrees, 2 right{', 3 stop' * interface.stop_action}"
    speeds = "shares, in -1..1, of the drive's speed and of its turn_speed to the left"
    found = {"action": f"The most likely action: {speeds if interface.actions == 'continuous' else moves}."}
    return found | ({"goal": "The id of the category to find."} if interface.task == "ObjectNav" else {})
