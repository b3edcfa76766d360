"""What lies between Click's flags and the library's typed arguments."""

import inspect
import re
import warnings
from dataclasses import fields, is_dataclass
from typing import Any

import click

from geoloc_rs.cli.terminal import warn


class Command(click.Command):
    """A command that takes its options in dataclasses, and whose messages name flags.

    An argument whose type is a dataclass is built from the options that share its fields' names.
    """

    def invoke(self, ctx: click.Context) -> Any:
        """Call the command's function."""
        assert self.callback is not None
        warnings.showwarning = lambda message, *_: warn(with_flags(str(message), self))
        wanted = inspect.signature(self.callback).parameters.values()
        try:
            return self.callback(**{each.name: _argument(each, ctx.params) for each in wanted})
        except ValueError as error:
            raise ValueError(with_flags(str(error), self)) from error


def with_flags(message: str, command: click.Command) -> str:
    """A library's message, with each Python argument in backticks spelled as the command's flag."""
    flags = {
        name: option.opts[0]
        for option in command.params
        if isinstance(option, click.Option)
        for name in (option.name, option.opts[0].lstrip("-").replace("-", "_"))
    }
    return re.sub(r"`(\w+)`", lambda argument: flags.get(argument[1], argument[0]), message)


def _argument(wanted: inspect.Parameter, given: dict[str, Any]) -> Any:
    kind = wanted.annotation
    if isinstance(kind, type) and is_dataclass(kind):
        return kind(**{each.name: given[each.name] for each in fields(kind) if each.name in given})
    return given[wanted.name]
