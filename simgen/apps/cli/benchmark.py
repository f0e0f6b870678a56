"""`simgen benchmark`: measuring a coder or a critic."""

import typer

from simgen.apps.cli import ablation, critic

app = typer.Typer(no_args_is_help=True, help="Measure a coder or a critic.")
app.command()(ablation.coder)
app.command()(critic.critic)
