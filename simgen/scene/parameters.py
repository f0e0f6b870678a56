"""The knobs that a scene program declares."""

import numbers
from contextlib import suppress
from dataclasses import dataclass

from simgen.core.errors import InputError
from simgen.scene import arguments
from simgen.world.origin import ParameterValue


@dataclass(frozen=True)
class Parameter:
    """A knob for users and teachers. Its values have the type of its default."""

    name: str
    default: ParameterValue
    low: float | None = None
    high: float | None = None
    choices: tuple[str, ...] = ()

    def accept(self, value: object) -> ParameterValue:
        """A setting, or the text of one from the command line, as a value that this knob can take."""
        what = f"The parameter {self.name!r}"
        if isinstance(self.default, str):
            return arguments.choice(what, value, self.choices) if self.choices else arguments.label(what, value)
        if isinstance(self.default, bool):
            if isinstance(value, str):
                value = {"true": True, "1": True, "false": False, "0": False}.get(value.lower(), value)
            return arguments.flag(what, value)
        if isinstance(value, str | numbers.Real) and not isinstance(value, bool):
            with suppress(ValueError, OverflowError):
                value = float(value)
        low, high = -1e15 if self.low is None else self.low, 1e15 if self.high is None else self.high
        arguments.number(what, value, low, high)
        assert isinstance(value, float)
        if isinstance(self.default, float):
            return value
        if not value.is_integer():
            raise InputError(
                f"{what} takes whole numbers, not {value:g}, because its default is {self.default}. "
                f"Declare it with {self.default}.0 to allow fractions."
            )
        return int(value)


def declare(name: object, default: object, low: object, high: object, choices: object) -> Parameter:
    """The parameter that a `param` call describes."""
    if not isinstance(default, bool | int | float | str):
        raise InputError(f"default must be a number, a name, True or False, not {arguments.shown(default)}.")
    if not isinstance(choices, list | tuple) or len(choices) > 100:
        raise InputError(f"choices must be a list of names, not {arguments.shown(choices)}.")
    if choices and not isinstance(default, str):
        raise InputError("choices are for a parameter whose default is a name. Give a number low= and high=.")
    bounds: list[float | None] = []
    for word, bound in (("low", low), ("high", high)):
        if bound is not None:
            arguments.number(word, bound, -1e15, 1e15)
        bounds.append(bound if isinstance(bound, int | float) else None)
    if type(default) is int and any(isinstance(bound, float) for bound in bounds):
        default = arguments.number("default", default)
    names = tuple(arguments.label("Each choice", item) for item in choices)
    parameter = Parameter(arguments.label("name", name), default, bounds[0], bounds[1], names)
    parameter.accept(default)
    return parameter
