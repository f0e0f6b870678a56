from pathlib import Path

import yaml

from simgen.learn.presets import load_preset


def small_preset(name="lidar", file="small.yaml", **changes):
    """Writes a shipped preset with rounds of 64 steps, and gives its path."""
    small = {"num_envs": 8, "rollout_steps": 8, "batch_size": 32}
    Path(file).write_text(yaml.safe_dump({**load_preset(name).model_dump(mode="json"), **small, **changes}))
    return file
