"""What a script tells the process that started Blender: marked lines among Blender's own output."""

import json


class RefusedError(Exception):
    """An input that cannot be used. The message names the cause and a remedy."""


def send_message(kind: str, text: str = "") -> None:
    """Print a message whose `kind` is `warning`, `refused`, `failed`, `crashed` or `done`."""
    # Blender may have left a line unfinished.
    print(f"\nsimgen:{kind} {json.dumps(text)}", flush=True)
