"""The tree of commands."""

import sys
from collections.abc import Sequence
from importlib import import_module

import click

import geoloc_rs
from geoloc_rs.cli.terminal import note

# Each command lives in the module of its name.
_COMMANDS = {
    "locate": "Tell where each text is from, and why.",
    "predict": "Add a region to every row of a table, or of a feed.",
    "mentions": "Write one row for each place that a text names.",
    "authors": "Write one row for each author, with where they live.",
    "explore": "Write a zoomable map with the texts.",
    "serve": "Answer over HTTP.",
    "train": "Learn a model from labelled texts.",
    "evaluate": "Score a model, or the built-in locator.",
    "words": "Print each region's most telling words.",
    "experiment": "Repeat a paper's experiment on your data.",
    "gazetteer": "Make a file of place names.",
}


class _LazyGroup(click.Group):
    """Imports only the command that is run, so that none waits for another's libraries."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        command: click.Command = getattr(import_module(f"geoloc_rs.cli.{cmd_name}"), cmd_name)
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(_COMMANDS.items()))


@click.group(
    cls=_LazyGroup,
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
