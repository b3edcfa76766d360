"""The arguments and options that several commands share.

Most reach a command gathered in a dict of keyword arguments: `choices` for `Choices`, `columns`
for `Columns`, and `reading` for `open_tables`.
"""

from collections.abc import Callable
from functools import partial, reduce
from typing import Any

import click

Keywords = dict[str, Any]
Command = Callable[..., Any]
Decorator = Callable[[Command], Command]


def gathered(keywords: str, *names: str, **settings: Any) -> Decorator:
    """An option whose value goes into the command's argument `keywords`."""

    def gather(context: click.Context, option: click.Parameter, value: object) -> None:
        context.params.setdefault(keywords, {})[option.name] = value

    return click.option(*names, callback=gather, expose_value=False, **settings)


def _all(*options: Decorator) -> Decorator:
    return lambda command: reduce(lambda done, option: option(done), reversed(options), command)


_column = partial(gathered, "columns", metavar="COLUMN")
_choice = partial(gathered, "choices")

tables = _all(
    click.argument(
        "files",
        metavar="FILE...",
        nargs=-1,
        required=True,
        help="CSV, Excel, JSON Lines, Parquet, plain lines or posts from X; - is standard input.",
    ),
    _column("--text-column", "text", multiple=True, help="The text. Repeat it to join columns."),
    gathered("reading", "--sheet", metavar="NAME", help="A workbook's sheet, or its number."),
    gathered("reading", "--encoding", metavar="NAME", help="Such as cp932; else detected."),
)
by = _column("--by", help="Read each author's texts as one document.")
labels = _all(
    _column("--label-column", "label", help="Labels from regions' names."),
    _column("--lat-column", "lat", help="Labels from these latitudes..."),
    _column("--lon-column", "lon", help="...and these longitudes."),
    _column("--profile-column", "profile", help="Labels from profiles' locations, or addresses."),
    _column("--group-column", "group", help="Rows to keep together; else 'group' or 'author'."),
)

model = _choice("--model", "-m", metavar="FILE", help="A trained model; else the built-in locator.")
gazetteer = _all(
    _choice("--gazetteer", metavar="FILE", help="More place names: a table, or a gazetteer file."),
    _choice("--gazetteer-only", is_flag=True, help="Know no names but those of --gazetteer."),
)
regions = _all(
    _choice("--regions", metavar="FILE", help="GeoJSON, named points or groups of prefectures."),
    _choice("--name-property", metavar="KEY", help="The GeoJSON property that names a region."),
)
locator = _all(
    _choice(
        "--near",
        metavar="REGION",
        multiple=True,
        help="A region or area that you expect; settles shared names.",
    ),
    gazetteer,
    regions,
    _choice(
        "--decision",
        type=click.Choice(["likeliest", "balanced", "nearest"]),
        help="The likeliest region, the least expected km, or between the two.",
    ),
    _choice("--threshold", metavar="P", type=float, help="Give no region that is less probable."),
)

shards = _all(
    click.option("--shards", is_flag=True, help="Take the files, or folders of them, one by one."),
    click.option("--scheduler", metavar="ADDRESS", help="Do so on this Dask cluster."),
)
json = click.option("--json", is_flag=True, help="Print JSON.")
SEEDS = click.IntRange(0, 2**32 - 1)
seed = click.option("--seed", metavar="N", type=SEEDS, default=0, help="Seeds splits and learners.")
jobs = _choice("--jobs", metavar="N", default=-1, help="Cores to use; by default -1, which is all.")
