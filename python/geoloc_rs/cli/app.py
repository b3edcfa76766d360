"""The tree of commands."""

import sys
from collections.abc import Sequence

import click

import geoloc_rs
from geoloc_rs.cli.evaluate import evaluate
from geoloc_rs.cli.experiment import experiment
from geoloc_rs.cli.gazetteer import gazetteer
from geoloc_rs.cli.locate import locate
from geoloc_rs.cli.predict import predict
from geoloc_rs.cli.terminal import note
from geoloc_rs.cli.train import train
from geoloc_rs.cli.words import words


@click.group(
    commands=[locate, predict, train, evaluate, words, experiment, gazetteer],
    help=geoloc_rs.__doc__,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(geoloc_rs.__version__, message="%(prog)s %(version)s")
def app() -> None:
    """The program itself, which does nothing without a command."""


def run(args: Sequence[str] | None) -> int:
    """Run the command that `args` name, by default the process's own."""
    if not (sys.argv[1:] if args is None else args):
        args = ["--help"]
    try:
        return int(app(args, prog_name="geoloc-rs", standalone_mode=False) or 0)
    except click.ClickException as error:
        note(f"error: {' '.join(error.format_message().split())} Add --help to see the usage.")
        return error.exit_code
    except click.Abort as error:
        raise error.__cause__ or error from None
