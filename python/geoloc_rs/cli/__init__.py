"""The command line: argument parsing and printing only."""

import sys
from collections.abc import Sequence

from geoloc_rs.cli import terminal
from geoloc_rs.cli.app import run


def main(args: Sequence[str] | None = None) -> int:
    """Run `geoloc-rs`, and return its exit status."""
    try:
        with terminal.prepared():
            return run(args)
    except KeyboardInterrupt:
        return 130
    except terminal.Stopped as stop:
        return 128 + int(stop.args[0])
    except Exception as error:
        if sys.flags.dev_mode:
            raise
        print(f"error: {terminal.explain(error)}", file=sys.stderr)
        return 1
