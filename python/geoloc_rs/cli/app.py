"""The tree of commands."""

import re
import sys
import warnings
from collections.abc import Sequence

import click

import geoloc_rs
from geoloc_rs.cli.evaluate import evaluate
from geoloc_rs.cli.experiment import experiment
from geoloc_rs.cli.explore import explore
from geoloc_rs.cli.gazetteer import gazetteer
from geoloc_rs.cli.locate import locate
from geoloc_rs.cli.predict import predict
from geoloc_rs.cli.terminal import note, warn
from geoloc_rs.cli.train import train
from geoloc_rs.cli.words import words


@click.group(
    commands=[locate, predict, explore, train, evaluate, words, experiment, gazetteer],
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
    warnings.showwarning = lambda message, *_: warn(with_flags(str(message)))
    try:
        return int(app(args, prog_name="geoloc-rs", standalone_mode=False) or 0)
    except click.ClickException as error:
        note(f"error: {' '.join(error.format_message().split())} Add --help to see the usage.")
        return error.exit_code
    except click.Abort as error:
        raise error.__cause__ or error from None
    except ValueError as error:
        raise ValueError(with_flags(str(error))) from error


def with_flags(message: str) -> str:
    """A library's message, with each Python argument in backticks spelled as its flag."""
    flags = _flags(app)

    def spell(argument: re.Match[str]) -> str:
        flag = "--" + argument[1].replace("_", "-")
        return flag if flag in flags else argument[0]

    return re.sub(r"`(\w+)`", spell, message)


def _flags(command: click.Command) -> set[str]:
    own = {flag for option in command.params for flag in option.opts}
    return own.union(*map(_flags, getattr(command, "commands", {}).values()))
