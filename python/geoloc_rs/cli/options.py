"""The arguments and options that several commands share.

Most reach a command gathered in a dict of keyword arguments: `choices` for `Choices`, and
`columns` for `Columns`. Those for reading files arrive as `reading`, a `ReadOptions`.
"""

import inspect
from collections.abc import Callable
from dataclasses import replace
from functools import partial, reduce
from typing import Any

import click

from geoloc_rs.io.options import ReadOptions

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


def _set_reading(context: click.Context, option: click.Parameter, value: Any) -> None:
    reading = context.params.get("reading", ReadOptions())
    context.params["reading"] = replace(reading, **{str(option.name): value})


def _set_column(context: click.Context, option: click.Parameter, value: Any) -> None:
    """The reader learns the column's name too, since a dotted one reaches into nested records."""
    context.params.setdefault("columns", {})[option.name] = value
    reading = context.params.get("reading", ReadOptions())
    if option.name == "text":
        reading = replace(reading, text_column=value)
    elif value is not None:
        reading = replace(reading, other_columns=[*reading.other_columns, value])
    context.params["reading"] = reading


_reading = partial(click.option, callback=_set_reading, expose_value=False)
_column = partial(click.option, callback=_set_column, expose_value=False, metavar="COLUMN")
_choice = partial(gathered, "choices")


def _files(command: Command) -> Command:
    """The argument FILE..., explained in the help's text, where every version of Click shows it."""
    formats = "CSV, Excel, JSON, Parquet, plain lines or posts from X; - is standard input."
    command.__doc__ = f"{inspect.getdoc(command)}\n\nA FILE holds {formats}"
    return click.argument("files", metavar="FILE...", nargs=-1, required=True)(command)


tables = _all(
    _files,
    _column("--text-column", "text", multiple=True, help="The text. Repeat it to join columns."),
    _reading("--sheet", metavar="NAME", help="A workbook's sheet, or its number."),
    _reading("--encoding", metavar="NAME", help="Such as cp932; else detected."),
    _reading("--header-row", metavar="N", type=int, help="The row of column names; 0 for none."),
)
by = _column("--by", help="Read each author's texts as one document.")
time = _column("--time-column", "time", help="When each text was written; else a usual name.")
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
