"""The arguments and options that several commands share."""

from typing import Annotated, Literal

from typer import Argument, Option

Files = Annotated[
    list[str],
    Argument(
        metavar="FILE",
        help="CSV, Excel, JSON Lines, Parquet, plain lines or posts from X; - is standard input.",
    ),
]
Sheet = Annotated[str | None, Option(metavar="NAME", help="A workbook's sheet, or its number.")]
Encoding = Annotated[str | None, Option(metavar="NAME", help="Such as cp932; else detected.")]

TextColumns = Annotated[
    list[str] | None, Option(metavar="COLUMN", help="The text. Repeat it to join several columns.")
]
LabelColumn = Annotated[str | None, Option(metavar="COLUMN", help="Labels from regions' names.")]
LatColumn = Annotated[str | None, Option(metavar="COLUMN", help="Labels from these latitudes...")]
LonColumn = Annotated[str | None, Option(metavar="COLUMN", help="...and these longitudes.")]
ProfileColumn = Annotated[
    str | None, Option(metavar="COLUMN", help="Labels from profiles' locations, or addresses.")
]
By = Annotated[
    str | None, Option(metavar="COLUMN", help="Read each author's texts as one document.")
]
GroupColumn = Annotated[
    str | None,
    Option(metavar="COLUMN", help="Rows to keep together; by default 'group', else 'author'."),
]

Model = Annotated[
    str | None,
    Option("--model", "-m", metavar="FILE", help="A trained model; else the built-in locator."),
]
Regions = Annotated[
    str | None,
    Option(metavar="FILE", help="Other regions: GeoJSON, named points or groups of prefectures."),
]
NameProperty = Annotated[
    str | None, Option(metavar="KEY", help="The GeoJSON property that names a region.")
]
Gazetteer = Annotated[
    str | None, Option(metavar="FILE", help="More place names: a table, or a gazetteer file.")
]
GazetteerOnly = Annotated[
    bool, Option("--gazetteer-only", help="Know no names but those of --gazetteer.")
]
Near = Annotated[
    list[str] | None,
    Option(metavar="REGION", help="A region or area that you expect; settles shared names."),
]
Decision = Annotated[
    Literal["likeliest", "balanced", "nearest"] | None,
    Option(help="The likeliest region, the least expected km, or between the two."),
]
Threshold = Annotated[
    float | None, Option(metavar="P", help="Give no region whose probability is lower.")
]

Shards = Annotated[
    bool, Option("--shards", help="Take the files, or folders of them, one at a time.")
]
Scheduler = Annotated[
    str | None, Option(metavar="ADDRESS", help="Do as --shards does, on this Dask cluster.")
]

Json = Annotated[bool, Option("--json", help="Print JSON.")]
Seed = Annotated[int, Option(metavar="N", min=0, max=2**32 - 1, help="Seeds splits and learners.")]
Jobs = Annotated[int, Option(metavar="N", help="Cores to use; -1 is all.")]
