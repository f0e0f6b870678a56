"""A picture of one asset by itself."""

from PIL import Image

from simgen.render.picture import render_view
from simgen.render.shots import portrait
from simgen.world.assets import Asset
from simgen.world.materials import Ambience, Finish
from simgen.world.origin import ProgramOrigin
from simgen.world.world import SceneObject, World

_STAND = Ambience(ground=Finish("plain", "#e9e7e2"))


def render_asset(asset: Asset, width: int = 240, height: int = 180) -> Image.Image:
    reach = 30 * max(asset.size)
    item = SceneObject("asset", "asset", asset, (0.0, 0.0, 0.0))
    world = World((-reach, -reach, reach, reach), (item,), ProgramOrigin("", 0), ambience=_STAND)
    return render_view(portrait(world, width, height), 4)
