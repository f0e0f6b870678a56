"""The agent's body."""

from dataclasses import dataclass

from simgen.errors import InputError


@dataclass(frozen=True)
class Body:
    """An upright cylinder, in metres. It drives over anything lower than `clearance`."""

    radius: float = 0.18
    height: float = 0.9
    clearance: float = 0.02

    def __post_init__(self) -> None:
        if not (0.02 <= self.radius <= 5 and 0 <= self.clearance < self.height <= 10):
            raise InputError(
                f"{self} is not a usable body. The radius must be 0.02 to 5 m, "
                "and the height above the clearance and at most 10 m."
            )


DEFAULT_BODY = Body()
