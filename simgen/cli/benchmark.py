"""`simgen benchmark`: measuring a coder or a critic."""

import typer

app = typer.Typer(no_args_is_help=True, help="Measure a coder or a critic.")
