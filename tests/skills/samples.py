"""Small skills for tests."""

from simgen import Skill
from simgen.skills.library import default_skill_folder

CRATES = Skill(
    "crates",
    "Crates strewn about a depot.",
    "Call `crates`.",
    "ground(8, 8)\ncrates(2)",
    'def crates(n):\n    """Adds n crates."""\n    return place("crate", count=n)',
    "a depot with two crates",
)
KENNEL = Skill(
    "kennel",
    "A kennel for a dog.",
    "Place it like any asset.",
    'ground(6, 6)\nplace("kennel")',
    'asset("kennel", [part("box", (1.0, 0.8, 0.9))])',
)


def install(*skills, folder=None):
    """Put skills in a folder without testing them."""
    folder = folder or default_skill_folder()
    folder.mkdir(parents=True, exist_ok=True)
    for skill in skills:
        (folder / f"{skill.name}.md").write_text(skill.markdown)
    return folder
