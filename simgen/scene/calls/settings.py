"""The calls that build nothing: parameters, episodes and the style."""

from collections.abc import Mapping
from dataclasses import replace

from simgen.core.errors import InputError
from simgen.scene import arguments as validate
from simgen.scene.appearance import choose_ambience
from simgen.scene.assets.tables import TIMES, Style, choose_finish, load_palettes
from simgen.scene.calls.context import CallContext
from simgen.scene.parameters import declare_parameter
from simgen.world.materials import Ambience
from simgen.world.navigation import Episode
from simgen.world.origin import ParameterValue

MAX_EPISODES = 1000
MAX_PARAMETERS = 100

_FOGS = {"none": 0.0, "light": 0.25, "thick": 0.7}
_SYNONYMS = {
    "time": {
        "day": "noon",
        "daytime": "noon",
        "midday": "noon",
        "sunrise": "dawn",
        "sunset": "dusk",
        "midnight": "night",
    },
    "fog": {"clear": "none", "thin": "light", "mist": "light", "dense": "thick", "heavy": "thick"},
}


class SettingError(InputError):
    """The error for a parameter value that a user set and the program does not allow. The program is not at fault."""


class SettingCalls:
    """The calls `param`, `episode` and `style`. `settings` are the user's values for parameters."""

    def __init__(self, context: CallContext, settings: Mapping[str, object]) -> None:
        self._context = context
        self._scene = context.scene
        self._settings = settings

    def param(
        self, name: object, default: object, low: object = None, high: object = None, *, choices: object = ()
    ) -> ParameterValue:
        """Declare a value that users can change, and return it.

        It has a `name`, and lies from `low` to `high` or among `choices`. The value has the type of the `default`, so
        write 0.0 for a fraction.

        Example:
            ground(10, 8)
            place("crate", count=param("crates", 4, low=0, high=10))
        """
        scene = self._scene
        parameter = declare_parameter(name, default, low, high, choices)
        if scene.building is not None and parameter.name not in scene.parameters:
            raise InputError("Declare parameters before the first keep(), remove(), move() or the like.")
        if scene.parameters.setdefault(parameter.name, parameter) != parameter:
            raise InputError(f"The parameter {parameter.name!r} is already declared with other values.")
        if len(scene.parameters) > MAX_PARAMETERS:
            raise InputError(f"A program may declare at most {MAX_PARAMETERS} parameters.")
        try:
            value = parameter.accept(self._settings.get(parameter.name, parameter.default))
        except InputError as error:
            raise SettingError(str(error)) from None
        scene.values[parameter.name] = value
        return value

    def episode(self, start: object, goal: object) -> None:
        """Give the agent a task.

        It goes from `start`, (x, y) or (x, y, yaw), to `goal`, (x, y). If there are no episodes, they are sampled.

        Example:
            ground(12, 8)
            episode(start=(1, 1), goal=(11, 7))
        """
        x, y, *yaw = validate.numbers("start", start, "x, y", "x, y, yaw")
        goal = validate.point("goal", goal)
        if len(self._scene.episodes) == MAX_EPISODES:
            raise InputError(f"A program may give at most {MAX_EPISODES} episodes.")
        self._scene.episodes.append(Episode((x, y, yaw[0] % 360 if yaw else 0.0), goal, line=self._context.line))

    def style(self, *, palette: object = None, time: object = None, fog: object = None, ground: object = None) -> None:
        """Set the look.

        `palette` is a palette's name. `time` is an hour, or dawn, morning, noon, afternoon, evening, dusk or night.
        `fog` is 0 to 1, or none, light or thick. `ground` is a material. Each of the first three that you leave out
        becomes a parameter, whose default, "any", lets the seed choose. Call it before rooms and regions that name a
        material.

        Example:
            ground(10, 8)
            style(time="dusk", fog="light", ground="grass")
        """
        if self._scene.building is not None:
            self._change_ambience(palette, time, fog, ground)
            return
        if self._scene.style is not None:
            raise InputError("The style is already set. Call style() once.")
        palettes = load_palettes()
        # The names of the parameters tell families apart, so that one seed does not give them all the same weather.
        rng = self._context.stream("style", *self._scene.parameters)
        any_palette = rng.choice(sorted(palettes))
        any_hour = round(rng.uniform(7.5, 17) if rng.random() < 0.8 else rng.choice((6.5, 17.8, 18.5, 22)), 1)
        any_fog = round(rng.uniform(0.1, 0.5), 2) if rng.random() < 0.2 else 0.0
        if palette is None:
            palette = self.param("palette", "any", choices=("any", *palettes))
        if time is None:
            time = self.param("time", "any", choices=("any", *TIMES))
        if fog is None:
            fog = self.param("fog", "any", choices=("any", *_FOGS))
        name = validate.choice("palette", palette, ("any", *palettes))
        ambience = Ambience(
            hour=_number_or_name("time", time, {"any": any_hour, **TIMES}, high=24),
            fog=_number_or_name("fog", fog, {"any": any_fog, **_FOGS}, high=1),
        )
        style = Style(palettes[any_palette if name == "any" else name], ambience)
        if ground is not None:
            material = validate.material("ground", ground)
            finish = choose_finish(material, style, self._context.stream(material))
            style = replace(style, ambience=replace(ambience, ground=finish))
        self._scene.style = style

    def _change_ambience(self, palette: object, time: object, fog: object, ground: object) -> None:
        """What `style()` does after `keep()`: it changes only what it is given."""
        if palette is not None:
            raise InputError("What has been kept keeps its colours. Give palette= before keep().")
        old = choose_ambience(self._scene, self._context.seed)
        self._scene.ambience = Ambience(
            hour=old.hour if time is None else _number_or_name("time", time, TIMES, high=24),
            fog=old.fog if fog is None else _number_or_name("fog", fog, _FOGS, high=1),
            ground=old.ground if ground is None else self._context.finish(ground),
        )


def _number_or_name(keyword: str, value: object, named: Mapping[str, float], high: float) -> float:
    """An argument that is a number from 0 to `high`, or a key of `named`."""
    if not isinstance(value, str):
        return validate.number(keyword, value, 0, high)
    return named[validate.choice(keyword, _SYNONYMS[keyword].get(value, value), list(named))]
