"""The tree of commands."""

import sys
from collections.abc import Sequence
from typing import Annotated

import typer

import geoloc_rs
from geoloc_rs.cli import evaluate, experiment, gazetteer, locate, predict, train, words
from geoloc_rs.cli.terminal import note, show

app = typer.Typer(
    add_completion=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
for command in locate.locate, predict.predict, train.train, evaluate.evaluate, words.words:
    app.command()(command)
app.add_typer(experiment.app, name="experiment")
app.add_typer(gazetteer.app, name="gazetteer")


def _version(asked: bool) -> None:
    if asked:
        show(f"geoloc-rs {geoloc_rs.__version__}")
        raise typer.Exit


@app.callback(help=geoloc_rs.__doc__)
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_version, help="Print the version and exit.")
    ] = False,
) -> None:
    pass


def run(args: Sequence[str] | None) -> int:
    """Run the command that `args` name, by default the process's own."""
    if not (sys.argv[1:] if args is None else args):
        args = ["--help"]
    try:
        return int(app(args, prog_name="geoloc-rs", standalone_mode=False) or 0)
    except typer.TyperException as error:
        note(f"error: {' '.join(error.format_message().split())} Add --help to see the usage.")
        return error.exit_code
