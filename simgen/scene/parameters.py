"""The parameters that a scene program declares with `param()`."""

import numbers
from contextlib import suppress
from dataclasses import dataclass

from simgen.core.errors import InputError
from simgen.scene import arguments as validate
from simgen.world.origin import ParameterValue

_MAX_VALUE = 1e15
_MAX_CHOICES = 100
_BOOLEANS = {"true": True, "1": True, "false": False, "0": False}


@dataclass(frozen=True)
class Parameter:
    """A value of a scene program that users and teachers can set. `Family.parameters` lists them.

    Attributes:
        name: The name that the program gave to `param()`.
        default: The value that it has unless it is set. Every value has the type of this one.
        low: The least that a number may be, or None for no limit.
        high: The most that a number may be, or None for no limit.
        choices: The values that a string may have. If there are none, any short name is allowed.

    Example:
        >>> import simgen
        >>> family = simgen.Family('ground(param("width", 10, low=6, high=20), 8)')
        >>> width = family.parameters["width"]
        >>> width.default, width.low, width.high
        (10, 6, 20)
        >>> width.accept("12")
        12
    """

    name: str
    default: ParameterValue
    low: float | None = None
    high: float | None = None
    choices: tuple[str, ...] = ()

    def accept(self, value: object) -> ParameterValue:
        """Validate a value for this parameter, and convert it to the type of the default.

        Args:
            value: The value, or its text, such as "12" or "true".

        Returns:
            The value that the program would get.

        Raises:
            InputError: If it has the wrong type, is out of range or is not among the choices.
        """
        subject = f"The parameter {self.name!r}"
        if isinstance(self.default, str):
            return validate.choice(subject, value, self.choices) if self.choices else validate.label(subject, value)
        if isinstance(self.default, bool):
            if isinstance(value, str):
                value = _BOOLEANS.get(value.lower(), value)
            return validate.flag(subject, value)
        if isinstance(value, str | numbers.Real) and not isinstance(value, bool):
            with suppress(ValueError, OverflowError):
                value = float(value)
        low = -_MAX_VALUE if self.low is None else self.low
        high = _MAX_VALUE if self.high is None else self.high
        validate.number(subject, value, low, high)
        assert isinstance(value, float)
        if isinstance(self.default, float):
            return value
        if not value.is_integer():
            raise InputError(
                f"{subject} takes whole numbers, not {value:g}, because its default is {self.default}. "
                f"Declare it with {self.default}.0 to allow fractions."
            )
        return int(value)


def declare_parameter(name: object, default: object, low: object, high: object, choices: object) -> Parameter:
    """The parameter that the arguments of a `param()` call describe."""
    if not isinstance(default, bool | int | float | str):
        raise InputError(f"default must be a number, a name, True or False, not {validate.describe(default)}.")
    if not isinstance(choices, list | tuple) or len(choices) > _MAX_CHOICES:
        raise InputError(f"choices must be a list of names, not {validate.describe(choices)}.")
    if choices and not isinstance(default, str):
        raise InputError("choices are for a parameter whose default is a name. Give a number low= and high=.")
    low = _bound("low", low)
    high = _bound("high", high)
    if type(default) is int and (isinstance(low, float) or isinstance(high, float)):
        default = validate.number("default", default)
    names = tuple(validate.label("Each choice", item) for item in choices)
    parameter = Parameter(validate.label("name", name), default, low, high, names)
    parameter.accept(default)
    return parameter


def _bound(name: str, value: object) -> float | None:
    """A bound as the program gave it: an integer stays one, and nothing is rounded."""
    if value is None:
        return None
    validate.number(name, value, -_MAX_VALUE, _MAX_VALUE)
    assert isinstance(value, int | float)
    return value
