"""What a script tells the process that started Blender: marked lines among Blender's own output."""

import json


class RefusedError(Exception):
    """The input cannot be used. The message names the cause and a remedy."""


def tell(kind: str, text: str = "") -> None:
    """`kind` is `warning`, `refused`, `failed`, `crashed` or `done`."""
    # Blender may have left a line unfinished.
    print(f"\nsimgen:{kind} {json.dumps(text)}", flush=True)
