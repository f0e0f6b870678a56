"""What a scene program's parameters can be set to."""

ParameterValue = bool | int | float | str
