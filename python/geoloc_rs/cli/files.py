"""Opening the inputs aloud, and checking the outputs before the work."""

import errno
import os
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from geoloc_rs.cli.terminal import allow_ctrl_c, note
from geoloc_rs.io import archive
from geoloc_rs.io.options import ReadOptions
from geoloc_rs.io.output import refuse_overwrite
from geoloc_rs.io.tables import Table, open_tables
from geoloc_rs.labelled import Columns, Labelled, label_sources, read_labelled
from geoloc_rs.places.linker import Linker
from geoloc_rs.support import progress


@contextmanager
def opened(paths: Sequence[str], reading: ReadOptions) -> Iterator[Table]:
    """Open files as one table, and say how each was read."""
    allow_ctrl_c()
    if "-" in paths:
        note("standard input is read as a whole file, so answers come once it ends")
    with ExitStack() as stack:
        try:
            with progress.shown(), progress.task("Reading"):
                table = stack.enter_context(open_tables(paths, reading))
        except OSError as error:
            if error.errno not in (errno.ENOSPC, errno.EFBIG):
                raise
            raise OSError(
                f"no room in {tempfile.gettempdir()} for a copy of the rows; "
                "set TMPDIR to a larger disk"
            ) from error
        note(*table.describe().split("\n"))
        yield table


def labelled_rows(table: Table, columns: Columns, linker: Linker) -> Labelled:
    """The table's examples. Says which columns they came from, and which rows were left out."""
    data = read_labelled(table, columns, linker)
    used = data.columns
    note(
        describe_columns(
            text=used.text, labels=label_sources(used), authors=[used.by], groups=[used.group]
        )
    )
    note(data.summary)
    return data


def describe_columns(**columns: Sequence[str | None]) -> str:
    """One line on what each column is used for."""
    named = {role: " + ".join(filter(None, names)) for role, names in columns.items()}
    return "columns: " + ", ".join(f"{role} from {names}" for role, names in named.items() if names)


def check_output(path: str, inputs: Iterable[str]) -> None:
    """Refuse a path that is an input, or that cannot be written."""
    target = Path(path)
    refuse_overwrite(path, inputs)
    if path.endswith(("/", os.sep)) or (target.exists() and not target.is_file()):
        raise ValueError(f"{path} is a folder or a device; name a file to write")
    if not target.parent.is_dir():
        raise ValueError(f"there is no folder {target.parent}; make it first")
    try:
        tempfile.TemporaryFile(dir=target.parent).close()
        if target.exists():
            target.open("r+b").close()
    except OSError as error:
        raise OSError(error.errno, error.strerror, path) from error


def check_archive(path: str, kind: str, inputs: Iterable[str]) -> None:
    """Also refuse to replace any file but one of `kind`: any suffix goes, so a slip loses data."""
    check_output(path, inputs)
    if Path(path).exists() and Path(path).stat().st_size:
        try:
            archive.load(path, kind, blobs=False)
        except ValueError as error:
            raise ValueError(
                f"{path} exists and is not a {kind} file; choose another name, or remove it first"
            ) from error
