import pytest
import typer

from simgen.apps.cli.display import register_flags, with_flags
from simgen.apps.cli.main import app


@pytest.mark.parametrize(
    ("message", "shown"),
    [
        ("Pass `force=True`, or choose another `out=`.", "Pass --force, or choose another --out."),
        ('Add it with `height=METRES` and `up="z"`.', "Add it with --height METRES and --up z."),
        ("Pass `tools=False`, or set `cell_size=`.", "Pass --no-tools, or set --cell-size."),
        ("Raise `Budget.tokens=`.", "Raise --max-tokens."),
        ('Give it `against="wall"`.', 'Give it `against="wall"`.'),
    ],
)
def test_a_keyword_in_a_message_is_shown_as_its_flag(message, shown):
    register_flags(typer.main.get_command(app))
    assert with_flags(message) == shown
