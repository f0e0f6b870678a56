"""The calls that build nothing: parameters, episodes and the style."""

from collections.abc import Mapping

from simgen.core.errors import InputError
from simgen.scene import arguments as check
from simgen.scene.appearance import ambience_of
from simgen.scene.assets.tables import TIMES, Style, finish_of, load_palettes
from simgen.scene.calls.context import Script
from simgen.scene.parameters import declare
from simgen.world.materials import Ambience
from simgen.world.navigation import Episode
from simgen.world.origin import ParameterValue

MAX_EPISODES, MAX_PARAMETERS = 1000, 100


class SettingError(InputError):
    """A user's value for a parameter is not one that the program allows. The program is not to blame."""


class SettingCalls:
    def __init__(self, script: Script, settings: Mapping[str, object]) -> None:
        self._script, self._draft, self._settings = script, script.draft, settings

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
        parameter, draft = declare(name, default, low, high, choices), self._draft
        if draft.building is not None and parameter.name not in draft.parameters:
            raise InputError("Declare parameters before the first keep(), remove(), move() or the like.")
        if draft.parameters.setdefault(parameter.name, parameter) != parameter:
            raise InputError(f"The parameter {parameter.name!r} is already declared with other values.")
        if len(draft.parameters) > MAX_PARAMETERS:
            raise InputError(f"A program may declare at most {MAX_PARAMETERS} parameters.")
        try:
            draft.values[parameter.name] = parameter.accept(self._settings.get(parameter.name, parameter.default))
        except InputError as error:
            raise SettingError(str(error)) from None
        return draft.values[parameter.name]

    def episode(self, start: object, goal: object) -> None:
        """Give the agent a task.

        It goes from `start`, (x, y) or (x, y, yaw), to `goal`, (x, y). If there are no episodes, they are sampled.

        Example:
            ground(12, 8)
            episode(start=(1, 1), goal=(11, 7))
        """
        x, y, *yaw = check.numbers("start", start, "x, y", "x, y, yaw")
        end = check.point("goal", goal)
        if len(self._draft.episodes) == MAX_EPISODES:
            raise InputError(f"A program may give at most {MAX_EPISODES} episodes.")
        self._draft.episodes.append(Episode((x, y, yaw[0] % 360 if yaw else 0.0), end, line=self._script.line))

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
        if self._draft.building is not None:
            self._restyle(palette, time, fog, ground)
            return
        if self._draft.style is not None:
            raise InputError("The style is already set. Call style() once.")
        # The names of the parameters tell families apart, so that one seed does not give them all the same weather.
        palettes, rng = load_palettes(), self._script.stream("style", *self._draft.parameters)
        drawn_palette = rng.choice(sorted(palettes))
        drawn_hour = round(rng.uniform(7.5, 17) if rng.random() < 0.8 else rng.choice((6.5, 17.8, 18.5, 22)), 1)
        drawn_fog = round(rng.uniform(0.1, 0.5), 2) if rng.random() < 0.2 else 0.0
        if palette is None:
            palette = self.param("palette", "any", choices=("any", *palettes))
        if time is None:
            time = self.param("time", "any", choices=("any", *TIMES))
        if fog is None:
            fog = self.param("fog", "any", choices=("any", *_FOGS))
        name = check.choice("palette", palette, ("any", *palettes))
        hour = _named("time", time, {"any": drawn_hour, **TIMES}, 24)
        mist = _named("fog", fog, {"any": drawn_fog, **_FOGS}, 1)
        style = Style(palettes[drawn_palette if name == "any" else name], Ambience(hour, mist))
        if ground is not None:
            material = check.material("ground", ground)
            style = Style(
                style.palette, Ambience(hour, mist, finish_of(material, style, self._script.stream(material)))
            )
        self._draft.style = style

    def _restyle(self, palette: object, time: object, fog: object, ground: object) -> None:
        if palette is not None:
            raise InputError("What has been kept keeps its colours. Give palette= before keep().")
        was = ambience_of(self._draft, self._script.seed)
        self._draft.ambience = Ambience(
            was.hour if time is None else _named("time", time, dict(TIMES), 24),
            was.fog if fog is None else _named("fog", fog, _FOGS, 1),
            was.ground if ground is None else self._script.finish(ground, None),
        )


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


def _named(word: str, value: object, names: dict[str, float], most: float) -> float:
    if not isinstance(value, str):
        return check.number(word, value, 0, most)
    return names[check.choice(word, _SYNONYMS[word].get(value, value), list(names))]
