"""The tool that reads the language's reference."""

from pydantic import Field

from simgen.coder.tools.tool import ToolArguments, ToolResult
from simgen.coder.tools.workbench import ToolContext
from simgen.generation.family import list_families, load_family
from simgen.scene.reference import TOPICS, reference


class _Reading(ToolArguments):
    topic: str = Field(
        "", max_length=100, description=f"A call, an example's name, or one of: {', '.join(TOPICS)}. By default all."
    )


def read_reference(context: ToolContext, given: _Reading) -> ToolResult:
    """Read the reference of the scene language, or a whole example program."""
    topic, families = given.topic.strip(), list_families()
    examples = f"## Examples\n\nEach of these topics is a whole program: {', '.join(families)}."
    if topic in families:
        return ToolResult(f"```python\n{load_family(f'assets/families/{topic}').program}```")
    if topic in ("", "all"):
        return ToolResult(f"{reference()}\n\n{examples}")
    return ToolResult(examples if topic == "examples" else reference(topic))
