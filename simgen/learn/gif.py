"""A GIF of some episodes, one after another: the agent's view beside the map."""

import io
from dataclasses import dataclass, field
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from simgen.core.files.output import write_output_file
from simgen.sim.frames import FrameRenderer
from simgen.sim.simulator import Simulator

_WIDTH, _HEIGHT = 768, 384
_CAPTION_HEIGHT = 24
_MAX_FRAMES = 160
_FRAME_MILLISECONDS = 100
_LAST_FRAME_MILLISECONDS = 1200


@dataclass
class _Clip:
    """The frames of one episode. A long one keeps only every `stride`-th step."""

    frames: list[Image.Image] = field(default_factory=list)
    stride: int = 1


class GifRecorder:
    """A recorder that collects a clip for each episode, and writes them in order of world and episode."""

    def __init__(self) -> None:
        self._renderer = FrameRenderer()
        self._font = ImageFont.load_default(15)
        self._clips: dict[tuple[int, int], _Clip] = {}

    def capture(self, sim: Simulator, env_id: int, category: str | None) -> None:
        """Add one environment's current state to the clip of its episode. `category` is an ObjectNav goal."""
        state = sim.states[env_id]
        clip = self._clips.setdefault((int(state["world"]), int(state["episode"])), _Clip())
        if len(clip.frames) > _MAX_FRAMES:
            clip.frames = clip.frames[::2]
            clip.stride *= 2
        if state["terminated"] or state["truncated"]:
            status = "success" if state["success"] else "failure"
        elif state["steps"] % clip.stride == 0:
            status = f"{state['distance']:.1f} m to go"
        else:
            return
        sought = f", find {category}" if category else ""
        caption = f"World {state['world']}, episode {state['episode']}{sought}, step {state['steps']}: {status}"
        view = Image.fromarray(self._renderer.view_beside_map(sim, env_id))
        frame = Image.new("RGB", (_WIDTH, _HEIGHT + _CAPTION_HEIGHT), "white")
        frame.paste(view.resize((_WIDTH, _HEIGHT), Image.Resampling.BOX))
        ImageDraw.Draw(frame).text((8, _HEIGHT + 3), caption, "black", self._font)
        clip.frames.append(frame.quantize(method=Image.Quantize.FASTOCTREE))

    def write(self, path: Path) -> None:
        frames: list[Image.Image] = []
        durations: list[int] = []
        for _, clip in sorted(self._clips.items()):
            frames += clip.frames
            durations += [_FRAME_MILLISECONDS] * (len(clip.frames) - 1) + [_LAST_FRAME_MILLISECONDS]
        content = io.BytesIO()
        frames[0].save(content, "GIF", save_all=True, append_images=frames[1:], duration=durations, loop=0)
        write_output_file(path, content.getvalue())
