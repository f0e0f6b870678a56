"""The tool that reads the language's reference."""

from pydantic import Field

from simgen.coder.tools.tool import Arguments, Result
from simgen.coder.tools.workbench import Workbench
from simgen.generation.family import list_families, load_family
from simgen.scene.reference import TOPICS, reference


class _Reading(Arguments):
    topic: str = Field(
        "", max_length=100, description=f"A call, an example's name, or one of: {', '.join(TOPICS)}. By default all."
    )


def read_reference(bench: Workbench, given: _Reading) -> Result:
    """Read the reference of the scene language, or a whole example program."""
    topic, families = given.topic.strip(), list_families()
    examples = f"## Examples\n\nEach of these topics is a whole program: {', '.join(families)}."
    if topic in families:
        return Result(f"```python\n{load_family(f'assets/families/{topic}').program}```")
    if topic in ("", "all"):
        return Result(f"{reference()}\n\n{examples}")
    return Result(examples if topic == "examples" else reference(topic))
