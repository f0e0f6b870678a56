"""A GIF of some episodes, one after another: the agent's view beside the map."""

import io
from dataclasses import dataclass, field
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from simgen.core.files.output import write_output_file
from simgen.sim.frames import FrameRenderer
from simgen.sim.simulator import Simulator

_SIZE, _CAPTION = (768, 384), 24
_MOST_FRAMES = 160
_MILLISECONDS, _LAST_MILLISECONDS = 100, 1200


@dataclass
class _Clip:
    """A long episode keeps only every `stride`-th step."""

    frames: list[Image.Image] = field(default_factory=list)
    stride: int = 1


class GifRecorder:
    def __init__(self) -> None:
        self._frames, self._font = FrameRenderer(), ImageFont.load_default(15)
        self._clips: dict[tuple[int, int], _Clip] = {}

    def shoot(self, sim: Simulator, index: int, category: str | None) -> None:
        """Add a slot's present state to the clip of its episode."""
        slot = sim.states[index]
        clip = self._clips.setdefault((int(slot["world"]), int(slot["episode"])), _Clip())
        if len(clip.frames) > _MOST_FRAMES:
            clip.frames, clip.stride = clip.frames[::2], 2 * clip.stride
        ended = slot["terminated"] or slot["truncated"]
        if slot["steps"] % clip.stride and not ended:
            return
        outcome = ("success" if slot["success"] else "failure") if ended else f"{slot['distance']:.1f} m to go"
        words = [f"World {slot['world']}", f"episode {slot['episode']}", *([f"find {category}"] if category else [])]
        frame = Image.new("RGB", (_SIZE[0], _SIZE[1] + _CAPTION), "white")
        frame.paste(Image.fromarray(self._frames.view_beside_map(sim, index)).resize(_SIZE, Image.Resampling.BOX))
        caption = ", ".join([*words, f"step {slot['steps']}: {outcome}"])
        ImageDraw.Draw(frame).text((8, _SIZE[1] + 3), caption, "black", self._font)
        clip.frames.append(frame.quantize(method=Image.Quantize.FASTOCTREE))

    def write(self, path: Path) -> None:
        clips = [self._clips[level].frames for level in sorted(self._clips)]
        first, *rest = (frame for clip in clips for frame in clip)
        durations = [each for clip in clips for each in (*[_MILLISECONDS] * (len(clip) - 1), _LAST_MILLISECONDS)]
        first.save(content := io.BytesIO(), "GIF", save_all=True, append_images=rest, duration=durations, loop=0)
        write_output_file(path, content.getvalue())
