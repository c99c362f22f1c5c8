"""`assess section` and `assess face`."""

from typer import Typer

app = Typer(help="Assess a section or a face by the statutory rules.", no_args_is_help=True)
