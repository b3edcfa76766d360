"""The arguments and options that several commands share."""

import inspect
from collections.abc import Callable
from functools import partial, reduce
from typing import Any

import click

Function = Callable[..., Any]
Decorator = Callable[[Function], Function]


def _all(*options: Decorator) -> Decorator:
    return lambda command: reduce(lambda done, option: option(done), reversed(options), command)


def _tell_reader(context: click.Context, option: click.Parameter, value: Any) -> Any:
    """`ReadOptions` gets a column's name too, since a dotted one reaches into nested records."""
    if option.name == "text":
        context.params["text_column"] = value
    elif value is not None:
        context.params.setdefault("other_columns", []).extend(value if option.multiple else [value])
    return value


_column = partial(click.option, callback=_tell_reader, metavar="COLUMN")


def _files(command: Function) -> Function:
    """The argument FILE..., explained in the help's text, where every version of Click shows it."""
    formats = "CSV, Excel, JSON, Parquet, plain lines or posts from X; - is standard input."
    command.__doc__ = f"{inspect.getdoc(command)}\n\nA FILE holds {formats}"
    return click.argument("files", metavar="FILE...", nargs=-1, required=True)(command)


lines = _all(
    _column("--text-column", "text", multiple=True, help="The text. Repeat it to join columns."),
    click.option("--encoding", metavar="NAME", help="Such as cp932. A feed's is UTF-8."),
)
tables = _all(
    _files,
    lines,
    click.option("--sheet", metavar="NAME", help="A workbook's sheet, or its number."),
    click.option(
        "--header-row", metavar="N", type=int, help="The row of column names; 0 for none."
    ),
)
by = _column("--by", help="The authors, to tell where each one lives.")
profiles = _column(
    "--profile-column",
    "profiles",
    multiple=True,
    help="The authors' locations or biographies; else those of X's posts.",
)
time = _column("--time-column", "time", help="When each text was written; else a usual name.")
labels = _all(
    _column("--label-column", "label", help="Labels from regions' names."),
    _column("--lat-column", "lat", help="Labels from these latitudes..."),
    _column("--lon-column", "lon", help="...and these longitudes."),
    _column("--profile-column", "profile", help="Labels from profiles' locations, or addresses."),
    _column("--group-column", "group", help="Rows to keep together; else a usual author column."),
)
output = click.option(
    "--output",
    "-o",
    metavar="FILE",
    help=".csv, .tsv, .xlsx, .jsonl, .parquet or, for points, .geojson; else CSV is printed.",
)
rows = _all(
    _column("--lat-column", "lat", help="Latitudes that settle their rows' answers..."),
    _column("--lon-column", "lon", help="...and longitudes; else the geotags of X's posts."),
    click.option(
        "--within",
        metavar="PLACE",
        multiple=True,
        help="Keep only the rows that concern this prefecture or municipality.",
    ),
    click.option("--on-site", is_flag=True, help="Keep only the rows probably written there."),
    click.option(
        "--drop-reposts",
        is_flag=True,
        help="Keep only the first of equal or nearly equal texts, and count its copies.",
    ),
)

model = click.option(
    "--model", "-m", metavar="FILE", help="A trained model; else the built-in locator."
)
gazetteer = _all(
    click.option(
        "--gazetteer",
        metavar="FILE",
        multiple=True,
        help="More place names: a table, or a gazetteer file.",
    ),
    click.option("--gazetteer-only", is_flag=True, help="Know no names but those of --gazetteer."),
)
regions = _all(
    click.option(
        "--regions", metavar="FILE", help="GeoJSON, named points or groups of prefectures."
    ),
    click.option(
        "--name-property", metavar="KEY", help="The GeoJSON property that names a region."
    ),
)
near = click.option(
    "--near",
    metavar="PLACE",
    multiple=True,
    help="A region, area or municipality that you expect; settles shared names.",
)
locator = _all(
    near,
    gazetteer,
    regions,
    click.option(
        "--decision",
        type=click.Choice(["likeliest", "balanced", "nearest"]),
        help="The likeliest region, the least expected km, or between the two.",
    ),
    click.option(
        "--threshold", metavar="P", type=float, help="Give no region that is less probable."
    ),
)

shards = _all(
    click.option("--shards", is_flag=True, help="Take the files, or folders of them, one by one."),
    click.option("--scheduler", metavar="ADDRESS", help="Do so on this Dask cluster."),
)
json = click.option("--json", is_flag=True, help="Print JSON.")
SEEDS = click.IntRange(0, 2**32 - 1)
seed = click.option("--seed", metavar="N", type=SEEDS, default=0, help="Seeds splits and learners.")
jobs = click.option(
    "--jobs", "n_jobs", metavar="N", default=-1, help="Cores to use; by default -1, which is all."
)
